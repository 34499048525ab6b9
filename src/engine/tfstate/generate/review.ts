// What a state cannot tell of a declaration, in sentences for whoever takes the generated file over.
import type { Address } from "../../../model/address.ts";
import { remembered } from "../../../model/memo.ts";
import type { ImportedObject } from "../convert.ts";
import type { Inference } from "./configuration.ts";

export const OUTPUT_NOTE =
  "a state does not say what an output reads, so its references rest on equal values";

/** `literals` are written without a reference, and `unstated` are the dependencies that no value refers to. */
export function reviewOfNode(
  { binding, schema, struct, omitted }: ImportedObject & Inference,
  literals: ReadonlySet<string>,
  unstated: readonly Address[],
): string[] {
  const reasons = new Map<string, string[]>();
  for (const [name, why] of omitted) remembered(reasons, why, () => []).push(name);
  const notes = [...reasons].map(([why, names]) => `${names.join(", ")} left out: ${why}`);
  // One that overrides a provider setting, such as the region, is where the object lives whoever chose it.
  const chosen = [...literals].filter(
    (name) =>
      schema.block.attributes.get(name)?.computed && !struct.schema.configuration.attributes.has(name),
  );
  if (chosen.length > 0)
    notes.push(`${chosen.join(", ")} may be the provider's choice: delete what you never set`);
  if (binding.mode === "data" && binding.dependencies.length === 0 && literals.size > 0)
    notes.push("a state does not say what a data source reads, so its arguments are literals");
  if (unstated.length > 0) notes.push(`a literal may have been made from ${unstated.join(", ")}`);
  return notes;
}
