import { formatLabel } from "../../model/path.ts";
import type { ProviderSource } from "../../model/provider-source.ts";
import type { ProviderSchema } from "../../model/schema.ts";
import { MEMBERS } from "../kinds.ts";
import { aligned, typeDefinition } from "./definitions.ts";
import { importPathOf, importSpecOf, labelOf, packageNameOf } from "./names.ts";

/**
 * A type's definition under a comment that shows its use. A resource wins over a data source of the same name.
 * Undefined if the provider has no such type.
 */
export function describeType(
  source: ProviderSource,
  schema: ProviderSchema,
  type: string,
  options: { readonly requiredOnly: boolean },
): string | undefined {
  for (const { mode, member, noun } of Object.values(MEMBERS)) {
    const definition = typeDefinition({ source, schema }, mode, type, options.requiredOnly);
    if (!definition) continue;
    const importPath = importPathOf(source);
    const name = packageNameOf(importPath);
    const provider = formatLabel(`$${name}`);
    const usage = [
      `// ${labelOf(type)}: ${noun} of ${source}. Usage:`,
      "//",
      `//\timport "${importSpecOf(importPath)}"`,
      `//\t${provider}: ${name}.#Provider`,
      `//\tNAME: ${provider}.${member}.${labelOf(type)} & {...}`,
      "",
    ];
    return aligned([...usage, ...definition].join("\n"));
  }
  return undefined;
}
