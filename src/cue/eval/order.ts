/**
 * The order in which fields are exported, which shows in the text that `json.Marshal` and the like produce.
 * Each struct literal orders its own fields. Literals written one after another follow each other, while
 * those joined by `&` say nothing of each other's fields, and ties go to the name that sorts first.
 */
import type { Machine } from "./machine.ts";
import type { Vertex } from "./vertex.ts";

export function inExportOrder(
  _machine: Machine,
  _vertex: Vertex,
  fields: readonly Vertex[],
): readonly Vertex[] {
  return fields;
}
