import { CueError, evaluate, exportJson, loadSources } from "../../src/cue/index.ts";
import type { Cursor, Datum, EvaluationOptions, Mark } from "../../src/cue/index.ts";
import { SourceFile } from "../../src/cue/syntax/source.ts";

export function evaluateText(text: string, options?: EvaluationOptions) {
  return evaluate(loadSources([new SourceFile("main.cue", text)]), options);
}

/** The exported value, or the first line of each error. */
export async function exported(text: string, options?: EvaluationOptions): Promise<unknown> {
  try {
    return JSON.parse(exportJson(await evaluateText(text, options)));
  } catch (error) {
    if (error instanceof CueError) return error.message;
    throw error;
  }
}

export const UNKNOWN = "(unknown)";

export function datumOf(value: unknown, marks: ReadonlySet<Mark> = new Set()): Datum {
  if (value === UNKNOWN) return { kind: "unknown", marks };
  if (typeof value === "string") return { kind: "string", value, marks };
  if (typeof value === "boolean") return { kind: "bool", value, marks };
  if (typeof value === "number") return { kind: "int", text: String(value), marks };
  if (Array.isArray(value)) return { kind: "list", items: value.map((item) => datumOf(item)), marks };
  if (typeof value !== "object" || value === null) return { kind: "null", marks };
  const fields = new Map(Object.entries(value).map(([name, field]) => [name, datumOf(field)]));
  return { kind: "struct", fields, marks };
}

function plain(datum: Datum): unknown {
  if (datum.kind === "list") return datum.items.map(plain);
  if (datum.kind === "struct")
    return Object.fromEntries([...datum.fields].map(([name, field]) => [name, plain(field)]));
  if (datum.kind === "null") return null;
  if (datum.kind === "unknown") return UNKNOWN;
  return "text" in datum ? Number(datum.text) : datum.value;
}

/** A program in which `#R` makes a slot. Marks are named by the path of what they mark. */
export async function hosted(text: string, { stating = false } = {}) {
  const names = new Map<Mark, string>();
  const named = (name: string): Mark => {
    const mark = {};
    names.set(mark, name);
    return mark;
  };
  const pathOf = (cursor: Cursor) =>
    cursor.path.map((step) => (typeof step === "object" ? step.identifier : step)).join(".");
  const declared: string[] = [];
  const evaluation = await evaluateText(`${text}\n#R: {$kind: "resource", ...}`, {
    host: {
      slotField: "$kind",
      markSlot: (cursor) => named(declared[declared.push(pathOf(cursor)) - 1]!),
      provisional: (_slot, _label, stated) => (stating ? stated : undefined),
      markWhole: (cursor) => named(`all ${pathOf(cursor)}`),
      markTag: named,
    },
  });
  const find = (path: string) =>
    path
      .split(".")
      .reduce<Cursor | undefined>(
        (cursor, step) =>
          cursor?.child(/^\d+$/.test(step) ? Number(step) : /^[#_]/.test(step) ? { identifier: step } : step),
        evaluation.root,
      );
  const at = (path: string) => find(path)!;
  const namesOf = (marks: ReadonlySet<Mark>) => [...marks].map((mark) => names.get(mark)!).sort();
  return {
    evaluation,
    declared,
    named,
    namesOf,
    pathOf,
    find,
    at,
    marks: (path: string) => namesOf(at(path).shape().marks),
    supply: (path: string, value: unknown, marks?: Set<Mark>) =>
      evaluation.supply(at(path).slot()!, datumOf(value, marks)),
    read: (path: string) => {
      const result = at(path).read();
      return "datum" in result ? plain(result.datum) : result.problems.map(({ message }) => message);
    },
  };
}
