// `pravo eval` and `pravo state query`: CUE values as text.
import { resolve } from "node:path";
import { collecting, CueError } from "../cue/error.ts";
import type { Cursor, Datum, Evaluation, Problem } from "../cue/host.ts";
import { memoryFiles } from "../cue/load/file-system.ts";
import { loadSources } from "../cue/load/load.ts";
import { printValue } from "../cue/print/print.ts";
import { SourceFile } from "../cue/syntax/source.ts";
import type { Address } from "../model/address.ts";
import { PravoError } from "../model/diagnostic.ts";
import { formatPath, MASK, parsePath, type MarkedValue, type Path } from "../model/path.ts";
import type { ProviderSource } from "../model/provider-source.ts";
import type { ProviderSchema } from "../model/schema.ts";
import type { ObjectValue } from "../model/value.ts";
import { secretsOf, toDatum } from "./datum.ts";
import { ENVIRONMENTS_FIELD } from "./environments.ts";
import { isGenerated } from "./generate/names.ts";
import { Growth } from "./graph/growth.ts";
import { surveyFrom } from "./graph/survey.ts";
import { KIND_FIELD } from "./kinds.ts";
import { addressAt, NO_MARKS, SENSITIVE } from "./marks.ts";
import { Mistakes, withoutSecrets, type Origin, type Secrecy } from "./mistakes.ts";
import { evaluateProgram, loadProgram, mentions, type RootOptions } from "./program.ts";
import { checkRootFiles } from "./root-files.ts";
import { LoadedRoot } from "./root.ts";
import { Slots } from "./slots.ts";
import type { Settings } from "./specification.ts";

interface Presentation {
  readonly json: boolean;
  readonly showSensitive: boolean;
  /** Refuse a value that is not concrete. */
  readonly concrete?: boolean;
  /** Show optional fields. */
  readonly optional?: boolean;
}

type Records = ReadonlyMap<Address, MarkedValue<ObjectValue>>;

export interface EvalOptions extends RootOptions, Presentation {
  /** None stands for the whole package. */
  readonly expressions: readonly string[];
  /** The recorded attributes. Not asked for where the package is plain CUE. */
  readonly records: (settings: () => Promise<Settings>) => Promise<Records>;
  /** The providers' schemas, which say where a tag is secret. Asked for only if there are tags. */
  readonly schemas: (root: LoadedRoot) => Promise<ReadonlyMap<ProviderSource, ProviderSchema>>;
}

/** The text that `pravo eval` prints. */
export async function evalRoot(directory: string, options: EvalOptions): Promise<string> {
  const { expressions } = options;
  const root = resolve(directory);
  const loaded = await loadProgram(root, options);
  const hasNodes = loaded.files.some(({ source }) => isGenerated(source.name));
  if (!hasNodes && !mentions(loaded, ENVIRONMENTS_FIELD)) {
    const evaluation = await evaluateProgram(loaded, { expressions });
    return new Presenter(evaluation, loaded.origin, options).text(expressions);
  }
  checkRootFiles(root, options);
  const loadedRoot = new LoadedRoot(loaded, options);
  const growth = new Growth(loaded.files);
  const slots = new Slots(() => null, growth);
  const evaluation = await loadedRoot.evaluation(slots, expressions);
  const records: Records = hasNodes ? await options.records(() => loadedRoot.settings()) : new Map();
  supplyRecords(evaluation, records, growth, loaded.origin);
  const secrets = (): string[] => [...records.values()].flatMap(secretsOf);
  const hidden = hasNodes
    ? await loadedRoot.hiddenTags(slots, () => options.schemas(loadedRoot))
    : { marks: [], texts: [] };
  const secrecy = slots.secrecy(secrets, () => hidden);
  const text = new Presenter(evaluation, loaded.origin, options, secrecy).text(expressions);
  return options.showSensitive ? text : withoutSecrets(text, hidden.texts);
}

/** An expression over the fields of `scope`, as text. */
export async function queryState(
  scope: MarkedValue<ObjectValue>,
  expression: string,
  options: Presentation,
): Promise<string> {
  const fields = [...scope.value.keys()].map((name) => `${name}: $state.${name}\n`);
  const program = loadSources([new SourceFile("", `$state: ${KIND_FIELD}: "data"\n${fields.join("")}`)]);
  const origin = { directory: "the query", fileSystem: memoryFiles(new Map()) };
  const evaluation = await evaluateProgram(
    { program, origin },
    { host: new Slots(() => null, new Growth([])), expressions: [expression] },
  );
  const slot = evaluation.root.child("$state")?.slot();
  if (slot) evaluation.supply(slot, toDatum(scope));
  try {
    return new Presenter(
      evaluation,
      origin,
      { ...options, concrete: true },
      { texts: () => secretsOf(scope) },
    ).text([expression]);
  } catch (error) {
    // The mistake is in an argument, not in the specification.
    if (!(error instanceof PravoError)) throw error;
    throw new PravoError("failure", error.message, {
      hint: `A query can read ${[...scope.value.keys()].join(", ")}.`,
    });
  }
}

/** Which nodes there are may turn on the records, so it walks until it finds no more. */
function supplyRecords(evaluation: Evaluation, records: Records, growth: Growth, origin: Origin): void {
  const { root } = evaluation;
  const supplied = new Set<Cursor>();
  for (;;) {
    const { nodes, deciders } = surveyFrom(root, { root, growth }, new Mistakes(origin));
    const before = supplied.size;
    for (const node of nodes) {
      const record = records.get(addressAt(node));
      if (!record || supplied.has(node)) continue;
      evaluation.supply(node, toDatum(record));
      supplied.add(node);
    }
    if (deciders.length === 0 || supplied.size === before) return;
  }
}

class Presenter {
  readonly #evaluation: Evaluation;
  readonly #options: Presentation;
  readonly #secrecy: Secrecy | undefined;
  readonly #mistakes: Mistakes;

  constructor(evaluation: Evaluation, origin: Origin, options: Presentation, secrecy?: Secrecy) {
    this.#evaluation = evaluation;
    this.#options = options;
    this.#secrecy = secrecy;
    this.#mistakes = new Mistakes(origin, secrecy);
  }

  text(expressions: readonly string[]): string {
    const { root } = this.#evaluation;
    const problems: Problem[] = [];
    const cursors = expressions.flatMap(
      (text) => collecting(problems, () => this.#evaluation.expression(text)) ?? [],
    );
    this.#refuse([
      ...problems,
      ...[root, ...cursors].flatMap((cursor) => cursor.validate({ concrete: false })),
    ]);
    this.#refuse(cursors.flatMap(missingIn));
    if (expressions.length === 0) return this.#show(root, "");
    const headed = expressions.length > 1 && !this.#options.json;
    return cursors
      .map(
        (cursor, index) =>
          (headed ? `// ${expressions[index]}\n` : "") + this.#show(cursor, expressions[index] ?? ""),
      )
      .join("");
  }

  #show(cursor: Cursor, name: string): string {
    const { json, concrete = false, optional = false, showSensitive } = this.#options;
    const secrets = [SENSITIVE, ...(this.#secrecy?.inputs?.() ?? [])];
    const isHidden = (marks: Datum["marks"]): boolean => secrets.some((mark) => marks.has(mark));
    const mask = (marks: Datum["marks"]): string | undefined => (isHidden(marks) ? MASK : undefined);
    try {
      const text = json ? cursor.json(showSensitive ? undefined : isHidden) : undefined;
      if (text !== undefined) return `${text}\n`;
      if (json || concrete) this.#requireConcrete(cursor, name);
      // What is open is shown as it was written, and the expression itself would tell nothing.
      const shown = (cursor.shape().kind === "open" && cursor.referent()) || cursor;
      return printValue(shown, { concrete, optional, ...(showSensitive ? {} : { mask }) });
    } catch (error) {
      if (error instanceof CueError) this.#refuse(error.problems);
      throw error;
    }
  }

  #requireConcrete(cursor: Cursor, name: string): void {
    const read = cursor.read();
    try {
      // A node's body is open wherever the provider has the say, so only its value is judged.
      if ("problems" in read && !cursor.slot()) {
        this.#refuse(cursor.validate({ concrete: true, skip: (each) => each.slot() !== undefined }));
      }
      this.#refuse("problems" in read ? read.problems : unknownsIn(read.datum, parsePath(name) ?? []));
    } catch (error) {
      throw this.#options.concrete && error instanceof PravoError
        ? new PravoError("failure", error.message)
        : error;
    }
  }

  #refuse(problems: readonly Problem[]): void {
    this.#mistakes.addProblems(problems);
    this.#mistakes.throwIfAny();
  }
}

const MISSING = /undefined field|cannot reference optional field|required field missing|index out of range/;

/** What an expression selects and is not there. To CUE that is only incomplete, as more may yet be declared. */
function missingIn(expression: Cursor): Problem[] {
  const { slot, path: [label] = [] } = expression.selection() ?? {};
  if (slot && typeof label === "string" && !allows(slot, label)) {
    const message = `undefined field: ${label}`;
    return [{ code: "incomplete", path: addressAt(slot), message, positions: expression.positions() }];
  }
  const { kind } = expression.shape();
  const problems = expression.validate({ concrete: true, skip: (each) => each.slot() !== undefined });
  // The members of a struct or list that is written in a file are shown as they were written.
  const isAsked = ({ positions }: Problem): boolean =>
    (kind !== "struct" && kind !== "list") || positions.some(({ file }) => file === "expression");
  return problems.filter((problem) => MISSING.test(problem.message) && isAsked(problem));
}

/** A node without a record has every attribute that its schema allows, though not yet their values. */
function allows(node: Cursor, label: string): boolean {
  const fields = new Map<string, Datum>([[label, { kind: "unknown", marks: NO_MARKS }]]);
  return !node.check({ kind: "struct", fields, marks: NO_MARKS }).some(({ code }) => code === "not-allowed");
}

function unknownsIn(datum: Datum, path: Path): Problem[] {
  if (datum.kind === "list") return datum.items.flatMap((item, index) => unknownsIn(item, [...path, index]));
  if (datum.kind === "struct")
    return [...datum.fields].flatMap(([name, field]) => unknownsIn(field, [...path, name]));
  if (datum.kind !== "unknown") return [];
  const message = "incomplete value: it is not recorded, and is known only in a plan or after apply";
  return [{ code: "incomplete", path: formatPath(path), message, positions: [] }];
}
