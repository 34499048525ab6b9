// Two addresses may stand for one real object, as when a list shifts or a resource is renamed. Destroying the
// one then takes the other's object with it.
import { resolve } from "node:path";
import type { Address } from "../../model/address.ts";
import { ExactNumber } from "../../model/number.ts";
import type { Block } from "../../model/schema.ts";
import { entriesOf, unwrap, type ObjectValue, type Value } from "../../model/value.ts";
import type { Binding, ResourceRecord } from "../../state/record.ts";

/** What more objects than this have in common is a setting, and not a name. */
const MOST_NAMESAKES = 16;

/** An object that goes: what it was, and what its address will hold if it is replaced. */
export interface Departure {
  readonly binding: Binding;
  readonly before: ObjectValue;
  readonly after?: ObjectValue | undefined;
}

/** Spells texts so that two which may name the same object are equal. */
export class Namesakes {
  readonly #directory: string;

  constructor(directory: string) {
    this.#directory = directory;
  }

  /** What the destroy of an object frees for others. */
  leaving({ binding, before, after }: Departure): string[] {
    const staying = this.#texts(binding, after);
    const leaving = [...this.#texts(binding, before)].filter((text) => !staying.has(text));
    return after ? leaving : [...leaving, anyOf(binding)];
  }

  /** What a step takes up. A new resource may be any removed one of its type under another address. */
  arriving(binding: Binding, configuration: ObjectValue, before: ObjectValue | undefined): string[] {
    const held = this.#texts(binding, before);
    const arriving = [...this.#texts(binding, configuration)].filter((text) => !held.has(text));
    return before ? arriving : [...arriving, anyOf(binding)];
  }

  /** The records that have the id, or all the required texts, of a destroyed object. */
  among(
    records: Iterable<ResourceRecord>,
    destroyed: readonly Departure[],
    blockOf: (binding: Binding) => Block | undefined,
  ): Address[] {
    const identities = (binding: Binding, attributes: ObjectValue): string[] => {
      const schema = blockOf(binding)?.attributes;
      const required = [...attributes].filter(
        ([name, value]) => schema?.get(name)?.required && typeof value === "string",
      );
      const spelt = (fields: [string, Value][]): string =>
        [...this.#texts(binding, new Map(fields))].sort().join("\n");
      return [spelt(required), spelt([["id", attributes.get("id") ?? null]])].filter((each) => each !== "");
    };
    const holders = new Map<string, Address[]>();
    for (const { binding, before } of destroyed)
      for (const each of identities(binding, before)) holders.set(each, []);
    const sources = new Set(destroyed.map(({ binding }) => binding.provider));
    for (const record of records) {
      if (record.mode !== "managed" || !sources.has(record.provider)) continue;
      for (const each of identities(record, record.object.attributes))
        holders.get(each)?.push(record.address);
    }
    return [...holders.values()].filter(({ length }) => length <= MOST_NAMESAKES).flat();
  }

  /** By provider and attribute, since sibling types, such as two versions of one, manage the same objects. */
  #texts({ provider }: Binding, attributes: ObjectValue | undefined): Set<string> {
    const texts = new Set<string>();
    const visit = (value: Value, attribute: string): void => {
      const plain = unwrap(value);
      if (plain instanceof ExactNumber) texts.add(`${provider} ${attribute} ${plain.text}`);
      else if (typeof plain !== "string") for (const [, member] of entriesOf(plain)) visit(member, attribute);
      // `./A.txt` may be `a.txt`.
      else if (plain !== "")
        texts.add(`${provider} ${attribute} ${resolve(this.#directory, plain).toLowerCase()}`);
    };
    attributes?.forEach(visit);
    return texts;
  }
}

function anyOf({ type }: Binding): string {
  return `any ${type}`;
}
