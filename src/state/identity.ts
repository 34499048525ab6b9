// Tells one real object from another, as far as its record can.
import { canonicalText, type ObjectValue } from "../model/value.ts";
import type { ResourceRecord } from "./record.ts";

/** What providers write where an object has no id, such as a password. */
const PLACEHOLDERS = new Set<unknown>(["", "-", "none"]);
const DIGEST = /(^|_)(md5|sha\d+)$/;

/** The same for two records of one real object, wherever each came from. */
export function identityOf({
  type,
  object: { attributes },
}: Pick<ResourceRecord, "type" | "object">): string {
  return `${type} ${canonicalText(hasOwnId(attributes) ? (attributes.get("id") ?? null) : attributes)}`;
}

/** Within the life of one resource, where a replacement may come to have the id of its predecessor. */
export function realObject(record: ResourceRecord): string {
  return `${record.generation} ${identityOf(record)}`;
}

/** An id that is a digest of the content is shared by all objects that have that content. */
function hasOwnId(attributes: ObjectValue): boolean {
  const id = attributes.get("id") ?? null;
  if (id === null || PLACEHOLDERS.has(id)) return false;
  return ![...attributes].some(([name, value]) => value === id && DIGEST.test(name));
}
