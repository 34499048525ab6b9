// Gathers what is wrong with a root, so that one run reports all of it and none of it shows a secret.
import { resolve } from "node:path";
import type { Cursor, Mark, Position, Problem } from "../cue/host.ts";
import { memoryFiles, type FileSystem } from "../cue/load/file-system.ts";
import { renderProblems } from "../cue/render.ts";
import { PravoError, type ErrorKind } from "../model/diagnostic.ts";
import { MASK } from "../model/path.ts";
import { advised, hclRootAdvised, spotReader, type Spot } from "./advice.ts";
import { isGenerated } from "./generate/names.ts";
import { isSecret, NO_MARKS, provenanceOf } from "./marks.ts";

const SHOWN_MISTAKES = 50;

/** Where the program was read from, for quoting its lines. */
export interface Origin {
  readonly directory: string;
  readonly fileSystem?: FileSystem;
}

/** What an error must not show, apart from values that are marked sensitive. Asked only if there is an error. */
export interface Secrecy {
  texts(): Iterable<string>;
  /** The tags and variables that are bound for a secret field. */
  inputs?(): readonly Mark[];
}

export interface Mistake {
  readonly kind: ErrorKind;
  readonly message: string;
  /** The value that is at fault, whose position is shown. */
  readonly at?: Cursor | undefined;
  readonly hint?: string;
  readonly isUnsetVariable?: boolean;
}

/** Nothing is wrong but that the environment lacks variables. */
export class UnsetVariables extends PravoError {}

export class Mistakes {
  readonly #origin: Origin;
  readonly #secrecy: Secrecy;
  /** Keyed without the path: one conflict shows at each field that refers to it. */
  readonly #problems = new Map<string, { readonly problem: Problem; readonly secret: boolean }>();
  readonly #mistakes = new Map<string, Mistake>();
  readonly #superseding = new Map<string, Mistake>();
  #count = 0;

  constructor(origin: Origin, secrecy: Secrecy = { texts: () => [] }) {
    this.#origin = origin;
    this.#secrecy = secrecy;
  }

  /** Rises with each mistake, also a repeated one. */
  get count(): number {
    return this.#count;
  }

  add(mistake: Mistake): void {
    this.#count++;
    this.#mistakes.set(mistake.message, mistake);
  }

  refuse(message: string, at: Cursor | undefined, hint?: string): void {
    this.add({ kind: "specification", message, at, ...(hint === undefined ? {} : { hint }) });
  }

  /** For a mistake beside which others are only its echoes, or would show what it hides. */
  supersede(message: string, at: Cursor, hint: string): void {
    this.#count++;
    this.#superseding.set(message, { kind: "specification", message, at, hint });
  }

  /** `inSecretField` says which problems lie where even a literal must not be shown. */
  addProblems(problems: readonly Problem[], inSecretField?: (problem: Problem) => boolean): void {
    for (const problem of withoutNullAlternative(problems)) {
      this.#count++;
      const key = JSON.stringify([
        problem.message,
        problem.hint,
        problem.positions.length > 0 ? problem.positions : problem.path,
      ]);
      if (!this.#problems.has(key))
        this.#problems.set(key, { problem, secret: inSecretField?.(problem) ?? false });
    }
  }

  /** The result of `step`, or undefined once the PravoError that it threw has been added. */
  attempt<Result>(at: Cursor | undefined, step: () => Result): Result | undefined {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof PravoError)) throw error;
      const { kind, message, hint } = error;
      this.add({ kind, message, at, ...(hint === undefined ? {} : { hint }) });
      return undefined;
    }
  }

  throwIfAny(): void {
    if (this.#count === 0) return;
    if (this.#superseding.size > 0) this.#problems.clear();
    const mistakes = [...(this.#superseding.size > 0 ? this.#superseding : this.#mistakes).values()];
    const hints = new Set(mistakes.flatMap(({ hint }) => hint ?? []));
    const lines = mistakes.slice(0, SHOWN_MISTAKES).flatMap(({ message, at, hint }) => [
      message,
      ...(at
        ? writtenAt(at)
            .slice(0, 1)
            .map((position) => `    ${formatPosition(position)}`)
        : []),
      ...(hint !== undefined && hints.size > 1 ? [`    Hint: ${hint}`] : []),
    ]);
    if (mistakes.length > SHOWN_MISTAKES) lines.push(`and ${mistakes.length - SHOWN_MISTAKES} more`);
    if (this.#problems.size > 0)
      lines.unshift(`evaluating ${this.#origin.directory}:`, this.renderProblems());
    const doesNotEvaluate = this.#problems.size > 0 || mistakes.some(({ kind }) => kind === "specification");
    const [hint] = hints.size === 1 ? hints : [];
    const lacksOnlyVariables = !doesNotEvaluate && mistakes.every(({ isUnsetVariable }) => isUnsetVariable);
    throw new (lacksOnlyVariables ? UnsetVariables : PravoError)(
      doesNotEvaluate ? "specification" : "failure",
      withoutSecrets(lines.join("\n"), this.#secrecy.texts()),
      hint === undefined ? {} : { hint },
    );
  }

  /** The CUE errors alone. */
  renderProblems(): string {
    const { directory, fileSystem } = this.#origin;
    const spotsOf = spotReader(directory, fileSystem);
    const advise = (problem: Problem): Problem => advised(problem, spotsOf(problem));
    const all = [...this.#problems.values()].map(({ problem, secret }) => ({
      problem: unmarkedIfSpelt(problem, spotsOf(problem)),
      secret,
    }));
    const quotesInput = all.some(({ problem }) => provenanceOf(problem.marks ?? NO_MARKS).inputs.length > 0);
    const inputs = (quotesInput ? this.#secrecy.inputs?.() : undefined) ?? [];
    const quotable = all
      .filter(({ secret }) => !secret)
      .map(({ problem }) =>
        inputs.some((input) => problem.marks?.has(input)) ? masked(problem) : maskedIfMarked(problem),
      );
    const unquotable = all.filter(({ secret }) => secret).map(({ problem }) => masked(problem));
    const texts = [
      renderProblems(quotable.map(advise), directory, fileSystem),
      renderProblems(unquotable.map(advise), directory, memoryFiles(new Map())),
    ];
    return texts.filter((text) => text !== "").join("\n");
  }
}

const DISJUNCTION = /^\d+ errors in empty disjunction:?$/;
const NOT_NULL = /^conflicting values (?:null and |.* and null(?:$| \())/s;

/** A schema adds `| null` to most attributes. That a wrong value is not null either is not worth two more errors. */
function withoutNullAlternative(problems: readonly Problem[]): readonly Problem[] {
  const ofSchema = ({ positions }: Problem): boolean => positions.some(({ file }) => isGenerated(file));
  const choices = new Set(
    problems.filter(({ message }) => DISJUNCTION.test(message)).map(({ path }) => path),
  );
  const nulls = new Set(
    problems.filter((each) => choices.has(each.path) && NOT_NULL.test(each.message) && ofSchema(each)),
  );
  const nullable = new Set([...nulls].map(({ path }) => path));
  const rest = problems.filter(
    (each) => !nulls.has(each) && !(nullable.has(each.path) && DISJUNCTION.test(each.message)),
  );
  return rest.length > 0 ? rest : problems;
}

/** A root's CUE files cannot be read, parsed or put together. */
export function loadFailure(problems: readonly Problem[], origin: Origin, hint?: string): PravoError {
  const { directory, fileSystem } = origin;
  const spotsOf = spotReader(directory, fileSystem);
  const told = problems.map((problem) => hclRootAdvised(advised(problem, spotsOf(problem)), directory));
  const message = `loading ${resolve(directory)}:\n${renderProblems(told, directory, fileSystem)}`;
  return new PravoError("specification", message, hint === undefined ? {} : { hint });
}

export function formatPosition({ file, line, column }: Position): string {
  return `${file}:${line}:${column}`;
}

/** Where the user wrote a value, or else the nearest value around it. */
export function writtenAt(cursor: Cursor): readonly Position[] {
  const own = cursor.positions().filter(({ file }) => !isGenerated(file));
  return own.length > 0 || !cursor.parent ? own : writtenAt(cursor.parent);
}

export function maskedIfMarked(problem: Problem): Problem {
  return problem.marks && isSecret(problem.marks) ? masked(problem) : problem;
}

const LITERAL = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?<![\w.])-?\d(?:[\d.]|e[+-]?\d)*/gs;

/** Wordings that show values only as literals. Any other, such as a builtin's reason, may spell one out bare. */
const PLAIN_WORDING =
  /^(?:invalid interpolation: )?(?:conflicting values|invalid value|invalid operands?|incomplete value|cannot use|index out of range)\b/;

/** Wordings that show a name and no value. Only an index can make a name of a value. */
const NAMING =
  /^(?:invalid interpolation: )?(?:undefined field|cannot reference optional field|required field missing):/;

/** A name that the user wrote after a dot is no value, whatever was read beside it. A suggestion may be one. */
function unmarkedIfSpelt(problem: Problem, spots: readonly Spot[]): Problem {
  const { code, path, message, positions, marks } = problem;
  if (!marks || !isSecret(marks) || !NAMING.test(message)) return problem;
  const isSpelt = spots.some(({ after }) => {
    const [selection = ""] = /^[\w$#.]+(?=[\s),}]|$)/.exec(after) ?? [];
    return selection.split(".").includes(message.replace(NAMING, "").trim(), 1);
  });
  return isSpelt ? { code, path, message, positions } : problem;
}

export function masked(problem: Problem): Problem {
  const { code, path, message, positions, marks = NO_MARKS } = problem;
  if (NAMING.test(message) && !isSecret(marks) && provenanceOf(marks).inputs.length === 0) return problem;
  if (code === "not-allowed" || code === "cycle" || DISJUNCTION.test(message)) {
    return { code, path, message, positions };
  }
  const shown = PLAIN_WORDING.test(message)
    ? message
        .replace(LITERAL, MASK)
        .replace(/\{.*\}/s, "{...}")
        .replace(/\): .*/s, ")")
    : `invalid value ${MASK}`;
  return { code, path, message: shown, positions };
}

/** Anything shorter would blot out words and numbers of the message itself. */
const SHORTEST_SECRET = 6;

export function withoutSecrets(text: string, secrets: Iterable<string>): string {
  const spellings = [...secrets]
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [JSON.stringify(secret).slice(1, -1), secret])
    .sort((a, b) => b.length - a.length);
  return spellings.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
}
