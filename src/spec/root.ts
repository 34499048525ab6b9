import { resolve } from "node:path";
import type { Cursor, Evaluation } from "../cue/host.ts";
import { PravoError, unlessRefused } from "../model/diagnostic.ts";
import { remembered } from "../model/memo.ts";
import { parseProviderSource, type ProviderSource } from "../model/provider-source.ts";
import type { ProviderSchema } from "../model/schema.ts";
import { notConcrete } from "./configure/openness.ts";
import { literalDemands, requirementsOf, type Demand, type Requirement } from "./discover.ts";
import {
  checkRowsAlike,
  chooseEnvironment,
  ENVIRONMENT_TAG,
  ENVIRONMENTS_FIELD,
  readEnvironments,
  withEnvironment,
  type Environments,
} from "./environments.ts";
import type { EvaluatedRoot } from "./evaluated.ts";
import { isGenerated } from "./generate/names.ts";
import { Growth } from "./graph/growth.ts";
import { surveyFrom } from "./graph/survey.ts";
import { givenInputs, tagsFilledBy, type Given } from "./inputs/given.ts";
import { hiddenUnjudged, type Hidden } from "./inputs/secrecy.ts";
import { KIND_FIELD } from "./kinds.ts";
import { addressAt } from "./marks.ts";
import { Mistakes } from "./mistakes.ts";
import { evaluateProgram, loadProgram, mentions, type LoadedProgram, type RootOptions } from "./program.ts";
import { directoryFiles, rootFiles } from "./root-files.ts";
import { refuseSelfReferences } from "./self-reference.ts";
import { defaultSettings, identityOf, readSettings } from "./settings.ts";
import { Slots, type Lookup } from "./slots.ts";
import type { Settings, Specification } from "./specification.ts";

export type { RootOptions };

/** What `validate` counted. */
export interface Census {
  readonly resources: number;
  readonly dataSources: number;
  readonly ephemerals: number;
  readonly calls: number;
  readonly outputs: number;
  readonly providers: number;
  readonly warnings: readonly string[];
}

type Schemas = ReadonlyMap<ProviderSource, ProviderSchema>;

export async function loadRoot(directory: string, options: RootOptions): Promise<LoadedRoot> {
  const { recorded } = options;
  // Recorded sources were found unambiguous when they were applied.
  const select = recorded ? (recorded.inherits ? undefined : directoryFiles) : rootFiles(options);
  return new LoadedRoot(await loadProgram(resolve(directory), options, select), options);
}

/** A root that has been parsed. Each question evaluates as little of it as will answer. */
export class LoadedRoot {
  readonly directory: string;
  readonly #loaded: LoadedProgram;
  readonly #options: RootOptions;
  readonly #growth: Growth;
  readonly #settings = new Map<string | undefined, Promise<Settings | undefined>>();
  #environments: Promise<Environments | undefined> | undefined;
  #requirements: Promise<readonly Requirement[]> | undefined;

  constructor(loaded: LoadedProgram, options: RootOptions) {
    this.directory = loaded.origin.directory;
    this.#loaded = loaded;
    this.#options = options;
    this.#growth = new Growth(loaded.files);
  }

  /** The names of the rows of `$environments`. */
  async environments(): Promise<readonly string[]> {
    return (await this.#table())?.names ?? [];
  }

  async settings(): Promise<Settings> {
    const row = await this.environment();
    const settings = await remembered(this.#settings, row, () => this.#settingsOf(row, this.#strict));
    if (!settings) throw new PravoError("specification", "$settings must be concrete");
    if (row !== undefined) await this.#checkStatesDiffer();
    return settings;
  }

  /** The files that were loaded, without generated packages. */
  files(): ReadonlyMap<string, Uint8Array> {
    return new Map([...this.#loaded.program.files].filter(([name]) => !isGenerated(name)));
  }

  /** Whether `@embed` read one of those files. */
  isEmbedded(name: string): boolean {
    return this.#loaded.program.embedded.has(name);
  }

  /** Every imported provider, by local name. */
  requirements(): Promise<readonly Requirement[]> {
    return (this.#requirements ??= this.#findRequirements());
  }

  /** A fresh evaluation. */
  async specify(schemas: Schemas): Promise<Specification> {
    return this.#specify(await this.environment(), schemas, "plan");
  }

  /**
   * Finds every mistake that needs neither provider nor state, in each environment unless one was asked for.
   * `inspect` may look for more in each evaluation.
   */
  async validate(
    schemas: Schemas,
    inspect?: (specification: Specification) => Promise<void>,
  ): Promise<Census> {
    const table = await this.#table();
    const everyRow = table !== undefined && !this.#options.tags.has(ENVIRONMENT_TAG);
    const rows: readonly (string | undefined)[] = everyRow ? table.names : [await this.environment()];
    if (everyRow) await this.#examine(rows[0], this.#lenient, checkRowsAlike);
    const censuses: Census[] = [];
    for (const row of rows) {
      try {
        await this.#settingsOf(row, this.#lenient);
        const specification = await this.#specify(row, schemas, "validate");
        censuses.push(specification.check());
        await inspect?.(specification);
      } catch (error) {
        if (!everyRow || !(error instanceof PravoError)) throw error;
        throw new PravoError(error.kind, `${error.message}\nThis is in the environment ${row}.`, {
          hint: error.hint,
        });
      }
    }
    if (table) await this.#checkStatesDiffer();
    const counted = censuses[Math.max(0, rows.indexOf(table?.defaultName))] as Census;
    return { ...counted, warnings: [...new Set(censuses.flatMap(({ warnings }) => warnings))] };
  }

  /** For `pravo eval`: variables are left unfilled. */
  async evaluation(slots: Slots, expressions: readonly string[]): Promise<Evaluation> {
    return this.#evaluate(await this.environment(), slots, expressions);
  }

  /** What `pravo eval` hides of the tags, with the marks that they have in `slots`. */
  async hiddenTags(slots: Slots, schemas: () => Promise<Schemas>): Promise<Hidden> {
    const row = await this.environment();
    const given = this.#given(row, slots);
    const known = given.length > 0 ? await unlessRefused(schemas()) : undefined;
    if (!known) return hiddenUnjudged(given);
    const { marks, texts } = (await this.#specify(row, known, "validate")).hidden();
    const names = marks.flatMap(({ origin, name }) => (origin === "tag" && name !== undefined ? name : []));
    return { marks: names.map((name) => slots.markTag(name)), texts };
  }

  /** The tags that `-T` fills with this variable. */
  tagsFilledBy(variable: string): string[] {
    return tagsFilledBy(this.#loaded.program, variable);
  }

  readonly #strict: Lookup = (name, secret) => {
    const { recorded, env } = this.#options;
    if (recorded && !secret && recorded.env.get(name) !== null) return recorded.env.get(name) ?? undefined;
    return Object.hasOwn(env, name) ? env[name] : undefined;
  };

  readonly #lenient: Lookup = (name, secret) => this.#strict(name, secret) ?? null;

  #evaluate(row: string | undefined, host: Slots, expressions: readonly string[] = []): Promise<Evaluation> {
    const { program, origin } = this.#loaded;
    const supplied = row === undefined ? program : withEnvironment(program, row);
    return evaluateProgram({ program: supplied, origin }, { host, expressions });
  }

  /** Asks one question of an evaluation of its own. An unset variable matters only if there is no answer. */
  async #examine<Answer>(
    row: string | undefined,
    lookup: Lookup,
    question: (root: Cursor, mistakes: Mistakes) => Answer,
  ): Promise<Answer> {
    const slots = new Slots(lookup, this.#growth);
    const evaluation = await this.#evaluate(row, slots);
    const { answer, mistakes } = slots.settle(evaluation, () => {
      const mistakes = new Mistakes(
        this.#loaded.origin,
        slots.secrecy(
          () => [],
          () => hiddenUnjudged(this.#given(row, slots)),
        ),
      );
      return { answer: question(evaluation.root, mistakes), mistakes };
    });
    if (answer === undefined) slots.report(mistakes);
    mistakes.throwIfAny();
    return answer;
  }

  #table(): Promise<Environments | undefined> {
    return (this.#environments ??= this.#readTable());
  }

  async #readTable(): Promise<Environments | undefined> {
    if (!mentions(this.#loaded, ENVIRONMENTS_FIELD)) return undefined;
    const table = await this.#examine(undefined, this.#lenient, readEnvironments);
    if (table && this.#loaded.program.declaredTags.has(ENVIRONMENT_TAG)) {
      throw new PravoError(
        "specification",
        `a root with ${ENVIRONMENTS_FIELD} cannot have a @tag(env) field`,
        {
          hint: "Read the environment's name from $environment.$name.",
        },
      );
    }
    return table;
  }

  /** The row of `$environments` that is chosen, if the root has any. */
  async environment(): Promise<string | undefined> {
    const table = await this.#table();
    const asked = this.#options.tags.get(ENVIRONMENT_TAG);
    if (table) return chooseEnvironment(table, asked);
    if (asked === undefined || this.#loaded.program.declaredTags.has(ENVIRONMENT_TAG)) return undefined;
    throw new PravoError("specification", `the root declares neither ${ENVIRONMENTS_FIELD} nor a tag "env"`);
  }

  async #settingsOf(row: string | undefined, lookup: Lookup): Promise<Settings | undefined> {
    if (!mentions(this.#loaded, "$settings")) return defaultSettings(this.directory);
    return this.#examine(row, lookup, (root, mistakes) => readSettings(root, this.directory, mistakes));
  }

  async #checkStatesDiffer(): Promise<void> {
    const owners = new Map<string, string>();
    for (const row of await this.environments()) {
      // A row whose settings do not evaluate is refused when it is chosen.
      const settings = await remembered(this.#settings, row, () => this.#settingsOf(row, this.#strict)).catch(
        (error: unknown) => (error instanceof PravoError ? undefined : Promise.reject(error)),
      );
      const state = settings && identityOf(settings.state);
      if (state === undefined) continue;
      const owner = remembered(owners, state, () => row);
      if (owner === row) continue;
      throw new PravoError("specification", `the environments ${owner} and ${row} share the state ${state}`, {
        hint: 'Give each its own, as with $settings: state: path: "states/\\($environment.$name)".',
      });
    }
  }

  async #findRequirements(): Promise<readonly Requirement[]> {
    const { files, program } = this.#loaded;
    const written = mentions(this.#loaded, "$version") + mentions(this.#loaded, "$path");
    const literal = written > 0 ? literalDemands(program.main.files) : [];
    if (literal.length === written) return requirementsOf(files, literal, this.directory);
    const table = await this.#table();
    const asked = this.#options.tags.get(ENVIRONMENT_TAG);
    const row = table && chooseEnvironment(table, asked ?? table.defaultName ?? table.names[0]);
    const demands = await this.#examine(row, this.#lenient, (root, mistakes) => {
      // Whatever else is wrong is reported later, all together.
      const found = surveyFrom(root, { root, growth: this.#growth }, new Mistakes(this.#loaded.origin));
      const structs = [...found.providers, ...found.aliases.map(({ alias }) => alias)];
      return [...structs, ...found.nodes.flatMap(holdersOf)].flatMap((struct) => demandsOf(struct, mistakes));
    });
    return requirementsOf(files, [...literal, ...demands], this.directory);
  }

  async #specify(
    row: string | undefined,
    schemas: Schemas,
    purpose: "plan" | "validate",
  ): Promise<EvaluatedRoot> {
    // A rollback returns to what was applied, whatever was meant.
    if (!this.#options.recorded) refuseSelfReferences(this.#loaded);
    const { EvaluatedRoot } = await import("./evaluated.ts");
    const { switches = [], recorded } = this.#options;
    const slots = new Slots(
      purpose === "plan" ? this.#strict : this.#lenient,
      this.#growth,
      recorded?.marked,
    );
    const { origin, files } = this.#loaded;
    return new EvaluatedRoot({
      evaluation: await this.#evaluate(row, slots),
      slots,
      origin,
      schemas,
      imported: requirementsOf(files, [], this.directory).map(({ source }) => source),
      checksEphemerals: purpose === "plan",
      sources: () => ({
        files: this.files(),
        ...(recorded && !recorded.inherits ? {} : { inherits: true }),
        ...(switches.length > 0 ? { switches } : {}),
      }),
      given: () => this.#given(row, slots),
    });
  }

  #given(row: string | undefined, slots: Slots): Given[] {
    const tags = new Map(this.#options.tags);
    if (row !== undefined) tags.delete(ENVIRONMENT_TAG);
    return givenInputs(this.#loaded.program, tags, slots);
  }
}

/** The structs that a node's type was selected from, which the walk misses if they are hidden. */
function holdersOf(node: Cursor): Cursor[] {
  const [nearest] = node
    .origins()
    .flatMap(({ cursor }) => cursor.parent?.parent ?? [])
    .filter(isProvider);
  return nearest ? [nearest] : [];
}

function isProvider(cursor: Cursor): boolean {
  return cursor.text(KIND_FIELD) === "provider";
}

function demandsOf(struct: Cursor, mistakes: Mistakes): Demand[] {
  if (!isProvider(struct)) return [];
  return (["$version", "$path"] as const).flatMap((field) => {
    const cursor = struct.child(field);
    const shape = cursor?.shape();
    if (!cursor || !shape) return [];
    if (shape.kind === "string") {
      const source = parseProviderSource(struct.text("$source") ?? "");
      return [{ source, field, value: shape.value, place: addressAt(struct) }];
    }
    if (shape.kind === "error") mistakes.addProblems(shape.problems);
    else if (shape.kind === "open") notConcrete(cursor, shape, mistakes);
    else mistakes.refuse(`${addressAt(cursor)} must be known before anything is planned`, cursor);
    return [];
  });
}
