import type { Cursor, Datum, Evaluation, Host } from "../host.ts";
import type { LoadedPackage, Program } from "../load/package.ts";
import { builtinPaths } from "../stdlib/registry.ts";
import { Env } from "./conjunct.ts";
import { Places } from "./cursor.ts";
import { isReference } from "./expr.ts";
import { keyOf } from "./key.ts";
import { loadLibrary } from "./library.ts";
import { DEFAULT_LIMITS, type Limits, Machine } from "./machine.ts";
import { choose } from "./operand.ts";
import { Compiler } from "./program.ts";
import { Slots } from "./slots.ts";
import { declaredField } from "./struct.ts";
import { Vertex } from "./vertex.ts";

export interface EvaluationOptions extends Partial<Limits> {
  readonly host?: Host;
  /** The texts that `expression` will be given, so that what they need is loaded beforehand. */
  readonly expressions?: readonly string[];
}

/** Compiles a program, whose values are then computed as they are asked for. Throws `CueError`. */
export async function evaluate(program: Program, options: EvaluationOptions = {}): Promise<Evaluation> {
  const { host, expressions = [], ...limits } = options;
  const { main } = program;
  const machine = new Machine({ ...DEFAULT_LIMITS, ...limits });
  const mentioned = builtinPaths.filter((path) =>
    expressions.some((text) => text.includes(`${path.split("/").at(-1)}.`)),
  );
  const library = await loadLibrary([...program.builtins, ...mentioned]);
  if ([...expressions, ...textsOf(main)].some((text) => text.includes("=~") || text.includes("!~"))) {
    machine.matches = (await import("../stdlib/regex.ts")).matches;
  }
  const compiler = new Compiler(main, library, host);
  const root = compiler.checked(() => compiler.rootOf(main));
  const places = new Places(machine, main.importPath);
  const slots = host && new Slots(machine, host, (vertex) => places.of(vertex));
  machine.slots = slots;
  const has = (name: string): boolean =>
    places.serve(
      () => {
        const top = choose(machine, root, root.span);
        return (
          top.type === "failure" || declaredField(machine, top, keyOf(name, main.importPath)) !== undefined
        );
      },
      () => true,
    );
  return {
    root: places.of(root),
    supply(slot: Cursor, value: Datum): void {
      if (slots === undefined) throw new Error("an evaluation without a host has no slots");
      slots.supply(slot, value);
    },
    expression: (text) => {
      const expr = compiler.expression(text, has);
      // A reference lends its text to the paths of errors.
      const label = isReference(expr) ? { identifier: text.trim() } : undefined;
      return places.of(Vertex.inline(expr, new Env(undefined, root, undefined, false), label));
    },
  };
}

function textsOf(main: LoadedPackage): string[] {
  const packages = new Set([main]);
  for (const { imports } of packages) {
    for (const target of imports.values()) if (target.kind === "package") packages.add(target.package);
  }
  return [...packages].flatMap(({ files }) => files.map(({ source }) => source.text));
}
