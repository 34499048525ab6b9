// Moves a recorded object to another type, which only the provider of that type knows how to do.
import { PravoError } from "../../model/diagnostic.ts";
import { valueAt, type Path } from "../../model/path.ts";
import { shortSource } from "../../model/provider-source.ts";
import { equalValues, type ObjectValue } from "../../model/value.ts";
import type { MoveSource } from "../../provider/provider.ts";
import { markedOf } from "../../state/codec.ts";
import type { StoredObject } from "../../state/record.ts";
import { carrySensitive } from "../lifecycle/attributes.ts";
import { schemaIn, storable } from "./objects.ts";
import type { Session, Subject } from "./session.ts";

/** The source's object as one of the subject's type, at today's schema version. `session` serves the subject. */
export async function moveObject(
  session: Session,
  subject: Subject,
  source: MoveSource & { readonly object: StoredObject },
): Promise<StoredObject> {
  const schema = schemaIn(session.provider.schema.resources, subject);
  const answer = await session.send(subject, (provider) => provider.move(subject.type, source));
  const refusal = session.refusal(subject, answer);
  if (refusal || !answer.object) throw unmovable(subject, source, refusal);
  const { object, violations } = storable(schema, answer.object, markedOf(source.object));
  const breach = session.breach(subject, "an invalid object", violations);
  if (breach) throw breach;
  const marks = [...object.sensitive, ...renamedMarks(source.object, object.attributes)];
  const present = marks.filter((path) => valueAt(object.attributes, path) !== undefined);
  return { ...object, sensitive: carrySensitive(present, object.attributes) };
}

/** The marks of each attribute whose value the provider has put under another name. */
function renamedMarks({ attributes, sensitive }: StoredObject, moved: ObjectValue): Path[] {
  return sensitive.flatMap(([name, ...rest]) => {
    const value = attributes.get(String(name)) ?? null;
    if (value === null) return [];
    return [...moved].filter(([, other]) => equalValues(value, other)).map(([newName]) => [newName, ...rest]);
  });
}

function unmovable(subject: Subject, source: MoveSource, refusal: PravoError | undefined): PravoError {
  const move = `${source.type} (${shortSource(source.provider)}) to ${subject.type}`;
  const reason = refusal?.message ?? `${subject.address}: its provider returned no object`;
  return new PravoError("failure", `${subject.address}: its record cannot be moved from ${move}\n${reason}`, {
    hint:
      'To keep the object, drop the old record with "pravo state rm" and "pravo import" it at the new address. ' +
      "Only removing $from would destroy the object and create another.",
  });
}
