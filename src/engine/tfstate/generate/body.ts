// One node's or output's values as CUE text, without indentation, which the formatter adds.
import { quote } from "../../../cue/syntax/quote.ts";
import type { Address } from "../../../model/address.ts";
import { ExactNumber } from "../../../model/number.ts";
import { startsWith, type Path } from "../../../model/path.ts";
import type { Block, Nested } from "../../../model/schema.ts";
import { dynamicType, memberType, type Type } from "../../../model/type.ts";
import { entriesOf, isObject, unknown, unwrap, type ObjectValue, type Value } from "../../../model/value.ts";
import { isSingular, memberOf } from "../../lifecycle/nested.ts";
import type { Links } from "./links.ts";
import type { Scope } from "./scope.ts";

export const JSON_PACKAGE = "encoding/json";

const WIDEST_LIST = 72;

export interface Subject {
  readonly address: Address;
  readonly sensitive: readonly Path[];
  readonly mayRead: (address: Address) => boolean;
}

export class Body {
  /** The nodes that the text so far refers to. */
  readonly reads = new Set<Address>();
  /** The attributes and blocks of the top level that refer to nothing. */
  readonly literals = new Set<string>();
  readonly #subject: Subject;
  readonly #links: Links;
  readonly #scope: Scope;

  constructor(subject: Subject, links: Links, scope: Scope) {
    this.#subject = subject;
    this.#links = links;
    this.#scope = scope;
  }

  /** Attributes by name, then blocks. */
  fields(block: Block, configuration: ObjectValue, path: Path = []): string[] {
    return [...[...block.attributes.keys()].sort(), ...[...block.blocks.keys()].sort()].flatMap((name) => {
      const value = memberOf(configuration, name);
      const attribute = block.attributes.get(name);
      const nested = attribute?.nested ?? block.blocks.get(name);
      const [first] = entriesOf(value);
      if (value === null || (!attribute && !first && nested?.nesting !== "single")) return [];
      const at = [...path, name];
      // The keys of a secret map are secret too.
      const isOpaque = value === unknown || (attribute && nested?.nesting === "map" && this.#isMarked(at));
      if (path.length === 0) this.literals.add(name);
      const text =
        nested && !isOpaque
          ? this.#nested(nested, value, at)
          : this.value(attribute?.type ?? dynamicType, value, at);
      return `${this.#scope.label(name)}: ${text}`;
    });
  }

  value(type: Type, value: Value, path: Path): string {
    const plain = unwrap(value);
    if (plain === null) return "null";
    const isMarked = plain === unknown || this.#isMarked(path);
    if (typeof plain === "string") return this.#text(plain, path, isMarked || this.#links.isSecret(plain));
    const hasSecretKey = isObject(plain) && [...plain.keys()].some((key) => this.#links.isSecret(key));
    if (isMarked || hasSecretKey) {
      const input = this.#input(path, plain);
      const isText = plain === unknown && type.kind === "string";
      return isText ? input : `${this.#scope.use(JSON_PACKAGE)}.Unmarshal(${input})`;
    }
    if (typeof plain === "boolean" || plain instanceof ExactNumber) return String(plain);
    // An object's attributes are null unless written.
    const kept =
      type.kind === "object" && isObject(plain)
        ? new Map([...plain].filter(([, each]) => each !== null))
        : plain;
    return this.#collection(kept, (member, step) =>
      this.value(memberType(type, step) ?? dynamicType, member, [...path, step]),
    );
  }

  #nested(nested: Nested, value: Value, path: Path): string {
    const element = (member: Value, at: Path): string =>
      isObject(member) ? braces(this.fields(nested.block, member, at)) : "null";
    if (isSingular(nested)) return element(value, path);
    return this.#collection(value, (member, step) => element(member, [...path, step]));
  }

  #collection(value: Value, write: (member: Value, step: string | number) => string): string {
    const entries = [...entriesOf(value)];
    if (isObject(unwrap(value))) {
      entries.sort(([a], [b]) => (a < b ? -1 : 1));
      return braces(
        entries.map(([key, member]) => `${this.#scope.label(String(key))}: ${write(member, key)}`),
      );
    }
    const items = entries.map(([index, member]) => write(member, index));
    const joined = items.join(", ");
    const isCompact = joined.length <= WIDEST_LIST || items.every((item) => item.startsWith("{"));
    return isCompact ? `[${joined}]` : `[\n${items.join(",\n")},\n]`;
  }

  #text(text: string, path: Path, isSecret: boolean): string {
    const reference = this.#links.referenceTo(text, this.#subject.mayRead, isSecret);
    if (!reference) return isSecret && text !== "" ? this.#input(path, text) : quote(text);
    this.reads.add(reference.address);
    this.literals.delete(String(path[0]));
    return this.#scope.reference(reference.address, reference.attribute);
  }

  #input(path: Path, value: Value): string {
    return `${this.#scope.secrets}.${this.#links.inputFor(this.#subject.address, path, value).variable}.value`;
  }

  #isMarked(path: Path): boolean {
    return this.#subject.sensitive.some((secret) => startsWith(path, secret));
  }
}

export function braces(fields: readonly string[]): string {
  return fields.length === 0 ? "{}" : `{\n${fields.join("\n")}\n}`;
}
