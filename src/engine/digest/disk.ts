import { isAbsolute, posix, relative, resolve, sep } from "node:path";
import { isState } from "../../log/level/recognise.ts";
import { filesBelow, statOf } from "../../provider/install/files.ts";
import { expansion, fileContent, type Content } from "./content.ts";

/** A relative path in its shortest form, so that neither the root's place nor the spelling shows in it. */
export function stableName(root: string, path: string): string {
  const name = isAbsolute(path) ? resolve(path) : relative(root, resolve(root, path));
  return name.replaceAll(sep, "/") || ".";
}

/** A path that exists is taken as it is, so `[id].js` needs no escaping. */
async function namesFor(root: string, pattern: string): Promise<string[]> {
  const path = resolve(root, pattern);
  const stats = statOf(path);
  if (stats?.isDirectory())
    return filesBelow(path).map((name) => posix.join(stableName(root, pattern), name));
  if (stats) return stats.isFile() ? [stableName(root, pattern)] : [];
  const { glob } = await import("tinyglobby");
  return glob(pattern, { cwd: root, dot: true, expandDirectories: false, absolute: isAbsolute(pattern) });
}

/** Each run writes to its state, so a digest that took one in would never be the same twice. */
function outsideStates(root: string, names: readonly string[]): string[] {
  const states = names
    .filter((name) => posix.basename(name) === "meta.json")
    .map((name) => posix.dirname(name))
    .filter((directory) => isState(resolve(root, directory)));
  return names.filter((name) => !states.some((state) => name.startsWith(`${state}/`)));
}

export async function filesOnDisk(root: string, patterns: readonly string[]): Promise<Content[]> {
  const expansions = patterns.map(async (pattern) => {
    const names = outsideStates(root, await namesFor(root, pattern));
    const matches = names.map((name) => fileContent(name, resolve(root, name)));
    return expansion(pattern, matches, root);
  });
  return (await Promise.all(expansions)).flat();
}
