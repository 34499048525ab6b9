import { valueSchema } from "../../model/builtin.ts";
import { PravoError } from "../../model/diagnostic.ts";
import type { MarkedValue, Path } from "../../model/path.ts";
import type { Block, Catalog, Schema } from "../../model/schema.ts";
import { digestTest, sensitiveTexts } from "../../model/secrets.ts";
import { isObject, type ObjectValue } from "../../model/value.ts";
import type { RemoteObject } from "../../provider/provider.ts";
import { markedOf } from "../../state/codec.ts";
import type { StoredObject } from "../../state/record.ts";
import { carrySensitive, sensitivePaths, withoutPaths, writeOnlyPaths } from "../lifecycle/attributes.ts";
import { normalizeObject, nullUnknowns } from "../lifecycle/normalize.ts";
import type { Violation } from "../lifecycle/violation.ts";
import { echoes, secretsReadBack, upstreamDigests, type Origin } from "./secrets.ts";
import type { Session, Subject } from "./session.ts";

export function schemaIn<Entry = Schema>(
  catalog: Catalog<Entry>,
  { address, type }: Omit<Subject, "warn" | "log">,
): Entry {
  const schema = catalog.get(type);
  if (schema) return schema;
  throw new PravoError("failure", `${address}: the installed provider has no type ${type}`, {
    hint: 'Choose a provider version that has it, and run "pravo init".',
  });
}

/** `value` with what its schema, and the configuration or older value that it came from, make sensitive. */
export function marked(block: Block, value: ObjectValue, origin: Origin): MarkedValue<ObjectValue> {
  const sensitive = sensitivePaths(block, value);
  const result = { value, sensitive };
  const paths = [
    ...origin.sensitive,
    ...sensitive,
    ...echoes(block, origin, result),
    ...secretsReadBack(block, origin, result),
    ...upstreamDigests(origin, value),
  ];
  // The output of a `#Value` is its input, whatever the type of the secrets in it.
  if (block === valueSchema.block) {
    for (const [name, ...rest] of origin.sensitive) if (name === "input") paths.push(["output", ...rest]);
  }
  return { value, sensitive: paths.length === 0 ? paths : carrySensitive(paths, value) };
}

/** An object that a provider returned, made fit to store, with what was wrong with it. */
export function storable(
  schema: Schema,
  object: RemoteObject,
  origin: Origin,
): { object: StoredObject; violations: Violation[] } {
  const known = nullUnknowns(object.attributes);
  const writeOnly = writeOnlyPaths(schema.block, known.value);
  const attributes = normalizeObject(schema.block, withoutPaths(known.value, writeOnly));
  const complain = (paths: readonly Path[], message: string): Violation[] =>
    paths.map((path) => ({ path, message }));
  return {
    object: {
      schemaVersion: schema.version,
      attributes,
      sensitive: marked(schema.block, attributes, origin).sensitive,
      ...(object.private && { private: object.private }),
      ...(object.identity && { identity: object.identity }),
    },
    violations: [
      ...complain(known.paths, "is still unknown"),
      ...complain(writeOnly, "is write-only, so it must be null"),
    ],
  };
}

function accept(session: Session, subject: Subject, object: RemoteObject, origin: Origin): StoredObject {
  const result = storable(schemaIn(session.provider.schema.resources, subject), object, origin);
  const breach = session.breach(subject, "an invalid object", result.violations);
  if (breach) throw breach;
  return result.object;
}

/** A stored object in the form that today's provider expects. */
export async function upgradeObject(
  session: Session,
  subject: Subject,
  stored: StoredObject,
): Promise<StoredObject> {
  const { object } = await session.ask(subject, (provider) =>
    provider.upgrade(subject.type, stored.schemaVersion, stored),
  );
  if (object) return accept(session, subject, object, markedOf(stored));
  throw new PravoError(
    "failure",
    `${subject.address}: the provider lost the object while upgrading its record`,
    {
      hint: "The record is unchanged. Try the provider version that wrote it.",
    },
  );
}

/** The real object, or null if it is gone. */
export async function readObject(
  session: Session,
  subject: Subject,
  current: StoredObject,
  secretParts: readonly string[] = [],
): Promise<StoredObject | null> {
  const { object } = await session.ask(subject, (provider) => provider.read(subject.type, current));
  return object && accept(session, subject, object, { secretParts, ...markedOf(current) });
}

export async function importObject(session: Session, subject: Subject, id: string): Promise<StoredObject> {
  const { object: stub } = await session.ask(subject, (provider) => provider.import(subject.type, id));
  const schema = schemaIn(session.provider.schema.resources, subject);
  const object =
    stub &&
    (await readObject(session, subject, storable(schema, stub, { value: null, sensitive: [] }).object));
  if (object) return object;
  throw new PravoError("failure", `${subject.address}: there is no ${subject.type} with that ID`, {
    hint: "Check the ID, and that the provider is configured for the right account and region.",
  });
}

export async function readData(
  session: Session,
  subject: Subject,
  configuration: Origin & MarkedValue<ObjectValue>,
): Promise<StoredObject> {
  await session.validate(subject, "data", configuration.value);
  const { value } = await session.ask(subject, (provider) =>
    provider.readData(subject.type, configuration.value),
  );
  const schema = schemaIn(session.provider.schema.dataSources, subject);
  const { object, violations } = storable(
    schema,
    { attributes: value ?? configuration.value },
    configuration,
  );
  if (!isObject(value)) violations.push({ path: [], message: "is null" });
  const breach = session.breach(subject, "an invalid result", violations);
  if (breach) throw breach;
  return object;
}

/** The `id` attribute, for progress lines. A record of format 1 has no mark on an id that is a secret's digest. */
export function idOf(object: StoredObject): string | undefined {
  const id = object.attributes.get("id");
  if (typeof id !== "string" || object.sensitive.some(([name]) => name === undefined || name === "id"))
    return undefined;
  return digestTest(() => sensitiveTexts(markedOf(object)))(id) ? undefined : id;
}
