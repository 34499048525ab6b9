import type { BuiltinPackage } from "./builtin.ts";

const PACKAGES = new Map<string, () => Promise<{ readonly members: BuiltinPackage }>>([]);

/** The import paths of the standard library. */
export const builtinPaths: readonly string[] = [...PACKAGES.keys()];

/** Undefined if there is no such package. */
export async function loadBuiltinPackage(path: string): Promise<BuiltinPackage | undefined> {
  return (await PACKAGES.get(path)?.())?.members;
}

/** Why a package that the reference implementation has is missing here; undefined for any other path. */
export function whyUnsupported(path: string): string | undefined {
  if (path === "tool" || path.startsWith("tool/")) {
    return `package "${path}" is not supported: its tasks run only under "cue cmd"`;
  }
  return path === "encoding/openapi" ? `package "${path}" is not supported` : undefined;
}
