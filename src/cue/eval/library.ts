/** The packages of the standard library that one program imports. */
import type { BuiltinPackage } from "../stdlib/builtin.ts";
import { loadBuiltinPackage } from "../stdlib/registry.ts";

export type Library = ReadonlyMap<string, BuiltinPackage>;

/** Paths that name no package are left out. */
export async function loadLibrary(paths: Iterable<string>): Promise<Library> {
  const library = new Map<string, BuiltinPackage>();
  for (const path of paths) {
    const members = await loadBuiltinPackage(path);
    if (members !== undefined) library.set(path, members);
  }
  return library;
}
