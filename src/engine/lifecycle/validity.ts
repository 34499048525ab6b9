import { valueAt, type Path } from "../../model/path.ts";
import {
  isLeftToProvider,
  type Attribute,
  type Block,
  type Nested,
  type NestedBlock,
} from "../../model/schema.ts";
import {
  elementsOf,
  entriesOf,
  equalValues,
  unknown,
  type ObjectValue,
  type Value,
} from "../../model/value.ts";
import { writeOnlyPaths } from "./attributes.ts";
import { isComputedOnly, isSingular, memberOf } from "./nested.ts";
import type { Violation } from "./violation.ts";

/** One place in the three values that a plan is judged by. */
interface Place {
  readonly path: Path;
  readonly prior: Value;
  readonly config: Value;
  readonly planned: Value;
}

/** Where a plan departs from the configuration in a way that no provider may. */
export function planViolations(
  block: Block,
  prior: ObjectValue | null,
  config: ObjectValue,
  planned: ObjectValue,
): Violation[] {
  return [
    ...checkMembers(block, { path: [], prior, config, planned }),
    ...writeOnlyPaths(block, planned).map((path) => ({
      path,
      message: "is write-only, yet the plan holds it",
    })),
  ];
}

function checkMembers(block: Block, { path, prior, config, planned }: Place): Violation[] {
  const at = (name: string): Place => ({
    path: [...path, name],
    prior: memberOf(prior, name),
    config: memberOf(config, name),
    planned: memberOf(planned, name),
  });
  return [
    ...[...block.attributes].flatMap(([name, attribute]) => checkAttribute(attribute, at(name))),
    ...[...block.blocks].flatMap(([name, nested]) => checkBlocks(nested, at(name))),
  ];
}

function checkAttribute(attribute: Attribute, place: Place): Violation[] {
  const { path, prior, config, planned } = place;
  if (attribute.writeOnly || isComputedOnly(attribute) || (attribute.computed && config === null)) return [];
  if (equalValues(planned, config)) return [];
  // By planning the prior value, a provider says that the configured one means the same.
  if (prior !== null && config !== null && equalValues(planned, prior)) return [];
  const violations = attribute.nested
    ? checkNested(attribute.nested, place)
    : [{ path, message: absence(place) ?? "is planned with another value than the configured one" }];
  // Even a key inside a sensitive attribute is secret.
  return attribute.sensitive ? violations.slice(0, 1).map(({ message }) => ({ path, message })) : violations;
}

function checkBlocks(nested: NestedBlock, place: Place): Violation[] {
  const { path, config, planned } = place;
  if (isLeftToProvider(nested, config)) return [];
  if (nested.nesting !== "set" || equalValues(planned, config)) return checkNested(nested, place);
  // Providers add and drop blocks of a set, such as a default rule, and OpenTofu does not count them.
  const message = absence(place) ?? unknownMember(config, planned);
  return message === undefined ? [] : [{ path, message }];
}

function checkNested(nested: Nested, place: Place): Violation[] {
  if (isSingular(nested)) return checkObject(nested.block, place);
  const { path, prior, config, planned } = place;
  if (equalValues(planned, config)) return [];
  const [wanted, given] = [new Map(entriesOf(config)), new Map(entriesOf(planned))];
  const problem = absence(place) ?? (nested.nesting === "set" ? regrouping(place) : reshaping(wanted, given));
  if (problem !== undefined) return [{ path, message: problem }];
  // A set's members have nothing but their values to be paired by.
  if (nested.nesting === "set") return [];
  return [...wanted].flatMap(([step, element]) =>
    checkObject(nested.block, {
      path: [...path, step],
      prior: valueAt(prior, [step]) ?? null,
      config: element,
      planned: given.get(step) ?? null,
    }),
  );
}

function checkObject(block: Block, place: Place): Violation[] {
  if (equalValues(place.planned, place.config)) return [];
  const message = absence(place);
  return message === undefined ? checkMembers(block, place) : [{ path: place.path, message }];
}

/** What is wrong, if one of two values that differ is null or unknown. */
function absence({ config, planned }: Place): string | undefined {
  if (config === null) return "is not configured, yet the plan sets it";
  if (planned === null) return "is configured, yet the plan leaves it out";
  if (config === unknown) return "is not known until apply, yet the plan gives it a value";
  return planned === unknown ? "is configured, yet the plan makes it unknown" : undefined;
}

type Elements = ReadonlyMap<string | number, Value>;

function reshaping(wanted: Elements, given: Elements): string | undefined {
  if (given.size !== wanted.size) return miscount(wanted.size, given.size);
  return [...wanted.keys()].every((key) => given.has(key))
    ? undefined
    : "has other keys in the plan than are configured";
}

function regrouping({ config, planned }: Place): string | undefined {
  const [wanted, given] = [elementsOf(config)?.length ?? 0, elementsOf(planned)?.length ?? 0];
  // Members of a set merge when defaults make them equal.
  return given > wanted || (given === 0 && wanted > 0)
    ? miscount(wanted, given)
    : unknownMember(config, planned);
}

function miscount(wanted: number, given: number): string {
  return `has ${wanted} in the configuration, yet ${given} in the plan`;
}

function unknownMember(config: Value, planned: Value): string | undefined {
  const isMadeUnknown = elementsOf(planned)?.includes(unknown) && !elementsOf(config)?.includes(unknown);
  return isMadeUnknown ? "has a member that the plan makes unknown" : undefined;
}
