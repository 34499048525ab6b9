import { loadBuiltinPackage } from "../../../src/cue/stdlib/registry.ts";

/** A builtin as a plain function. */
export async function builtin(path, name) {
  const member = (await loadBuiltinPackage(path)).get(name);
  return (...args) => member.call(args);
}
