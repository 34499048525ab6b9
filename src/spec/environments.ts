// `$environments`, of which one row is supplied as `$environment`.
import type { Cursor } from "../cue/host.ts";
import type { Program } from "../cue/load/package.ts";
import { parseFile } from "../cue/syntax/parser.ts";
import { quote } from "../cue/syntax/quote.ts";
import { SourceFile } from "../cue/syntax/source.ts";
import { PravoError } from "../model/diagnostic.ts";
import { formatPath } from "../model/path.ts";
import { membersOf } from "./datum.ts";
import { KIND_FIELD } from "./kinds.ts";
import { labelAt } from "./marks.ts";
import type { Mistakes } from "./mistakes.ts";

export const ENVIRONMENTS_FIELD = "$environments";
/** `--env NAME` is this tag. */
export const ENVIRONMENT_TAG = "env";

const NAME = /^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$/;

export interface Environments {
  readonly names: readonly string[];
  readonly defaultName: string | undefined;
}

/** Undefined if the root declares none. */
export function readEnvironments(root: Cursor, mistakes: Mistakes): Environments | undefined {
  const table = root.child(ENVIRONMENTS_FIELD);
  if (!table) return undefined;
  const shape = table.shape();
  if (shape.kind === "error") mistakes.addProblems(shape.problems);
  else if (shape.kind !== "struct" || shape.unfinished || shape.labels.length === 0) {
    const hint = "Write it as $environments: pravo.#Environments & {lab: {...}, live: {...}}.";
    mistakes.refuse(`${ENVIRONMENTS_FIELD} has no rows`, table, hint);
  }
  const names = shape.kind === "struct" ? shape.labels : [];
  const defaults = names.filter((name) => isDefault(table.child(name), name, mistakes));
  if (defaults.length > 1) {
    const message = `${ENVIRONMENTS_FIELD} has more than one default: ${defaults.join(", ")}`;
    mistakes.refuse(message, table, "Keep $default: true in one row only.");
  }
  return { names, defaultName: defaults[0] };
}

function isDefault(row: Cursor | undefined, name: string, mistakes: Mistakes): boolean {
  if (!NAME.test(name)) {
    const hint =
      "A name is up to 63 letters, digits, dots, dashes and underscores, and starts with a letter or digit.";
    mistakes.refuse(`${JSON.stringify(name)} cannot name an environment`, row, hint);
  }
  const shape = row?.shape();
  const flag = row?.child("$default")?.shape();
  if (shape?.kind === "error") mistakes.addProblems(shape.problems);
  else if (shape?.kind !== "struct") mistakes.refuse(`the environment ${name} must be a struct`, row);
  else if (flag?.kind === "error") mistakes.addProblems(flag.problems);
  else if (flag && flag.kind !== "bool")
    mistakes.refuse(`$default of the environment ${name} must be true or false`, row);
  return flag?.kind === "bool" && flag.value;
}

export function chooseEnvironment({ names, defaultName }: Environments, asked: string | undefined): string {
  const name = asked ?? defaultName;
  if (name !== undefined && names.includes(name)) return name;
  const message =
    name === undefined ? "no environment is selected" : `unknown environment ${JSON.stringify(name)}`;
  throw new PravoError("specification", `${message}; the root declares ${names.join(", ")}`, {
    hint: `Pass --env NAME${name === undefined ? ", or give one row $default: true" : ""}.`,
  });
}

/** The program with one more file, which supplies a row. */
export function withEnvironment(program: Program, name: string): Program {
  // The row is embedded, so that a closed one still takes `$name`.
  const text = `$environment: {${ENVIRONMENTS_FIELD}[${quote(name)}], $name: ${quote(name)}}\n${ENVIRONMENTS_FIELD}: _\n`;
  const file = parseFile(new SourceFile(`--env ${name}`, `package ${program.main.name}\n${text}`));
  return { ...program, main: { ...program.main, files: [...program.main.files, file] } };
}

/** A field that one row lacks would fail only when that row is applied. */
export function checkRowsAlike(root: Cursor, mistakes: Mistakes): void {
  const table = root.child(ENVIRONMENTS_FIELD);
  const rows = (table ? membersOf(table) : []).map((row) => {
    mistakes.addProblems(row.validate({ concrete: false }));
    const fields = membersOf(row).filter((field) => isConcrete(field) && field.path.at(-1) !== "$default");
    return {
      row,
      name: labelAt(row),
      labels: fields.map(labelAt),
    };
  });
  for (const label of new Set(rows.flatMap(({ labels }) => labels))) {
    const having = rows.find(({ labels }) => labels.includes(label));
    for (const { row, name } of rows.filter(({ labels }) => !labels.includes(label))) {
      const message = `the environment ${name} has no concrete ${formatPath([label])}, which ${having?.name} has`;
      mistakes.refuse(
        message,
        row,
        "Give every row the same fields, or give the field a default for all rows.",
      );
    }
  }
}

function isConcrete(cursor: Cursor): boolean {
  const shape = cursor.shape();
  if (shape.kind === "struct" && shape.labels.includes(KIND_FIELD)) return true;
  return shape.kind !== "open" && membersOf(cursor, shape).every(isConcrete);
}
