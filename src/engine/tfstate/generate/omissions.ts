// Finds the values of an object that its configuration did not give, and that would do harm if they were fixed.
import { isIP } from "node:net";
import type { Address } from "../../../model/address.ts";
import { formatJson } from "../../../model/json.ts";
import { remembered } from "../../../model/memo.ts";
import type { Attribute, Block } from "../../../model/schema.ts";
import {
  elementsOf,
  entriesOf,
  isObject,
  unwrap,
  type ObjectValue,
  type Value,
} from "../../../model/value.ts";
import { isComputedOnly, memberOf, objectsIn } from "../../lifecycle/nested.ts";
import type { ImportedObject } from "../convert.ts";
import { isZero } from "./configuration.ts";

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d/;

export class Omissions {
  readonly #objects: ReadonlyMap<Address, ImportedObject>;
  /** The objects of other types that depend on each. */
  readonly #dependents = new Map<Address, ImportedObject[]>();

  constructor(objects: readonly ImportedObject[]) {
    this.#objects = new Map(objects.map((each) => [each.address, each]));
    for (const dependent of objects) {
      for (const { address, binding } of this.#dependenciesOf(dependent)) {
        if (binding.type !== dependent.binding.type)
          remembered(this.#dependents, address, () => []).push(dependent);
      }
    }
  }

  /** The reason to leave out each such attribute or block of the configuration. */
  of(imported: ImportedObject, configuration: ObjectValue): Map<string, string> {
    const { attributes, blocks } = imported.schema.block;
    const [attached, restated] = [this.#attachedTo(imported), this.#saidByPartsOf(imported)];
    const isRestated = (member: Value): boolean => {
      const texts = isObject(member) ? textsIn(member) : [];
      return texts.length > 0 && texts.every((text) => restated.has(text));
    };
    const isMirror = (name: string): boolean => {
      const value = memberOf(imported.object.attributes, name);
      const nested = blocks.get(name);
      // A schema does not say whether the provider fills a block in, so only what it computes there is a sign.
      const signs: Value[] = nested
        ? objectsIn(nested, value).flatMap(([, each]) => computedIn(nested.block, each))
        : [value];
      if (name !== "name" && signs.flatMap(textsIn).some((text) => attached.has(text))) return true;
      return !nested && elementsOf(value)?.some(isRestated) === true;
    };
    const omissions = new Map<string, string>();
    for (const [name, value] of configuration) {
      const isOpen = attributes.get(name)?.computed ?? blocks.get(name)?.minItems === 0;
      const isSetting = imported.struct.schema.configuration.attributes.has(name);
      if (!isOpen || isSetting || value === null || isZero(value)) continue;
      const why = isMirror(name) ? "managed by other resources" : chosenByProvider(imported, name);
      if (why !== undefined) omissions.set(name, why);
    }
    return omissions;
  }

  #dependenciesOf({ binding }: ImportedObject): ImportedObject[] {
    return binding.dependencies.flatMap((address) => this.#objects.get(address) ?? []);
  }

  /** The dependents that name an object in an attribute which passes the test. */
  #naming({ address, object }: ImportedObject, test: (attribute: Attribute) => boolean): ImportedObject[] {
    const names = new Set(
      ["id", "name", "arn"].flatMap((name) => textsIn(memberOf(object.attributes, name))),
    );
    return (this.#dependents.get(address) ?? []).filter((each) =>
      plainTexts(each, test).some((text) => names.has(text)),
    );
  }

  /** What is said by the resources that cannot be without this one, as a rule cannot without its security group. */
  #saidByPartsOf(imported: ImportedObject): Set<string> {
    return new Set(this.#naming(imported, ({ required }) => required).flatMap((part) => plainTexts(part)));
  }

  /** The identifiers of what an association ties to this object, which does not itself depend on that. */
  #attachedTo(imported: ImportedObject): Set<string> {
    const own = new Set([imported, ...this.#dependenciesOf(imported)].flatMap(identifiersOf));
    const attached = this.#naming(imported, () => true).flatMap((association) => {
      const said = new Set(plainTexts(association));
      return this.#dependenciesOf(association)
        .filter(({ binding }) => binding.mode === "managed")
        .flatMap(identifiersOf)
        .filter((text) => said.has(text));
    });
    return new Set(attached.filter((text) => !own.has(text)));
  }
}

function chosenByProvider({ binding, object, schema }: ImportedObject, name: string): string | undefined {
  const value = unwrap(memberOf(object.attributes, name));
  if (binding.mode === "data") {
    const isResult = [...schema.block.attributes].some(
      ([other, attribute]) => isComputedOnly(attribute) && memberOf(object.attributes, other) === value,
    );
    return name === "id" && isResult ? "a result of the read" : undefined;
  }
  const prefix = memberOf(object.attributes, `${name}_prefix`);
  if (typeof value === "string" && typeof prefix === "string" && prefix !== "" && value.startsWith(prefix))
    return `made from ${name}_prefix`;
  const isAllotted = (each: Value): boolean =>
    typeof each === "string" && (TIME.test(each) || isIP(each) !== 0);
  return (elementsOf(value) ?? [value]).every(isAllotted)
    ? "a time or an address, mostly the provider's choice"
    : undefined;
}

function computedIn({ attributes }: Block, object: ObjectValue): Value[] {
  return [...attributes]
    .filter(([, { computed }]) => computed)
    .map(([name]): Value => memberOf(object, name));
}

/** The texts, numbers and flags in a value, but for zeros, which the legacy SDK stores for what is unset. */
function textsIn(value: Value): string[] {
  const plain = unwrap(value);
  if (plain === null || isZero(plain)) return [];
  const members = [...entriesOf(plain)];
  return members.length > 0 ? members.flatMap(([, member]) => textsIn(member)) : [formatJson(plain)];
}

/** The texts of an object's attributes, without those in nested objects, which are its own business. */
function plainTexts(
  { object, schema }: ImportedObject,
  test: (attribute: Attribute) => boolean = () => true,
): string[] {
  return [...schema.block.attributes].flatMap(([name, attribute]) => {
    const value = memberOf(object.attributes, name);
    const isPlain = !isObject(value) && !elementsOf(value)?.some(isObject);
    return isPlain && test(attribute) ? textsIn(value) : [];
  });
}

/** The id of an object, and what else its provider made up to name it or a part of it. */
function identifiersOf({ object, schema }: ImportedObject): string[] {
  return [...schema.block.attributes]
    .filter(([name, attribute]) => name === "id" || (isComputedOnly(attribute) && /(^arn|_id)$/.test(name)))
    .flatMap(([name]) => textsIn(memberOf(object.attributes, name)));
}
