// What a generated specification writes in place of a literal: a reference to another node, or an input.
import { pathOf, type Address } from "../../../model/address.ts";
import { formatJson, parseJson } from "../../../model/json.ts";
import { remembered } from "../../../model/memo.ts";
import { formatPath, type MarkedValue, type Path } from "../../../model/path.ts";
import { entriesOf, unknown, unwrap, type Value } from "../../../model/value.ts";
import { markedOf } from "../../../state/codec.ts";
import { isComputedOnly } from "../../lifecycle/nested.ts";
import { secretTexts } from "../../providers/secrets.ts";
import type { ImportedObject } from "../convert.ts";

export interface Reference {
  readonly address: Address;
  readonly attribute: string;
}

export interface Input {
  readonly variable: string;
  /** The first attribute or output that takes it. */
  readonly place: string;
  /** The state does not hold its value. */
  readonly isWriteOnly: boolean;
}

interface Origin extends Reference {
  readonly text: string;
  readonly dependencies: ReadonlySet<Address>;
  readonly isSecret: boolean;
  /** The lowest is the likeliest to be meant. */
  readonly rank: number;
}

/** Shorter texts are equal by chance too often: `none`, `ENABLED`. */
const SHORTEST_NAME = 6;
const SHORTEST_COMPUTED = 12;
/** A shorter secret turns up inside other text by chance. */
const SHORTEST_EMBEDDED = 8;

export class Links {
  readonly #origins = new Map<string, Origin[]>();
  readonly #secrets: ReadonlySet<string>;
  readonly #embeddable: readonly string[];
  readonly #inputs = new Map<string, Input>();
  readonly #inputsByText = new Map<string, Input>();

  constructor(objects: readonly ImportedObject[], outputs: Iterable<MarkedValue>) {
    const values = [...objects.map(({ object }) => markedOf(object)), ...outputs];
    this.#secrets = new Set(values.flatMap(secretTexts));
    this.#embeddable = [...this.#secrets].filter((text) => text.length >= SHORTEST_EMBEDDED);
    for (const object of objects) if (object.deposed === undefined) this.#index(object);
  }

  get inputs(): readonly Input[] {
    return [...this.#inputs.values()];
  }

  /** Also true of a copy that lost its mark on the way through a provider. */
  isSecret(text: string): boolean {
    return this.#secrets.has(text) || this.#embeddable.some((secret) => text.includes(secret));
  }

  holdsSecret(value: Value): boolean {
    const plain = unwrap(value);
    if (typeof plain === "string") return this.isSecret(plain);
    return [...entriesOf(plain)].some(
      ([key, member]) => this.isSecret(String(key)) || this.holdsSecret(member),
    );
  }

  /** The one attribute, among the nodes that may be read, that this text evidently came from. */
  referenceTo(text: string, mayRead: (address: Address) => boolean, secret: boolean): Reference | undefined {
    const found = (this.#origins.get(essenceOf(text)) ?? []).filter(
      ({ address, isSecret }) => mayRead(address) && (secret || !isSecret),
    );
    // A resource that amends another often takes that one's id as its own.
    const [best, rival] = found
      .filter(({ dependencies }) => !found.some(({ address }) => dependencies.has(address)))
      .sort((a, b) => a.rank - b.rank || Number(b.text === text) - Number(a.text === text));
    return best && (rival?.address === best.address || rival?.rank !== best.rank) ? best : undefined;
  }

  /** A text that is needed twice is asked for once. */
  inputFor(address: Address, path: Path, value: Value): Input {
    const create = (): Input => {
      const words = [...pathOf(address), ...path].join("_").replace(/[^A-Za-z0-9]+/g, "_");
      // The prefix keeps an output named `path` or `home` from reading the variable that has that name anyway.
      const wanted = `SECRET_${words.toUpperCase()}`;
      let variable = wanted;
      for (let count = 2; this.#inputs.has(variable); count++) variable = `${wanted}_${count}`;
      const place = formatPath([...pathOf(address), ...path]);
      return remembered(this.#inputs, variable, () => ({ variable, place, isWriteOnly: value === unknown }));
    };
    const plain = unwrap(value);
    const isShared = typeof plain === "string" && this.isSecret(plain);
    return isShared ? remembered(this.#inputsByText, plain, create) : create();
  }

  #index({ address, object, schema, binding }: ImportedObject): void {
    const dependencies = new Set(binding.dependencies);
    const given = new Set(
      [...object.attributes].flatMap(([name, value]) => {
        const described = schema.block.attributes.get(name);
        return name !== "id" && described && !isComputedOnly(described) ? [value] : [];
      }),
    );
    for (const [attribute, value] of object.attributes) {
      const described = schema.block.attributes.get(attribute);
      const text = unwrap(value);
      if (!described || typeof text !== "string") continue;
      const isSecret = object.sensitive.some(([name]) => name === attribute) || this.isSecret(text);
      const isName = text.length >= SHORTEST_NAME;
      // A data source's id is often a mere echo of its question, such as the region.
      const isEcho = binding.mode === "data" && given.has(text);
      const likelihood = [
        attribute === "id" && isName && !isEcho,
        isComputedOnly(described) && (text.length >= SHORTEST_COMPUTED || this.isSecret(text)),
        attribute === "name" && isName,
      ].indexOf(true);
      if (likelihood < 0) continue;
      // A data source mostly repeats what a resource has made.
      const rank = likelihood + (binding.mode === "data" ? 0.5 : 0);
      remembered(this.#origins, essenceOf(text), () => []).push({
        address,
        attribute,
        text,
        dependencies,
        isSecret,
        rank,
      });
    }
  }
}

/** Providers store a JSON document, such as a policy, with a spacing and an order of keys of their own. */
function essenceOf(text: string): string {
  if (!text.startsWith("{")) return text;
  try {
    return formatJson(parseJson(text));
  } catch {
    return text;
  }
}
