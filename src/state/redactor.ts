// Masks in the past what is sensitive now. Every answer of `History` passes through here.
import type { Address } from "../model/address.ts";
import type { Change, PlanReport } from "../model/change.ts";
import type { Expression } from "../model/configuration.ts";
import { MASK, parsePath, startsWith, valueAt, type MarkedValue, type Path } from "../model/path.ts";
import { openTexts, placesQuoting, scalarText, Scrubber, sensitiveTexts } from "../model/secrets.ts";
import type { InputId } from "../model/sources.ts";
import { shellWord } from "../model/text.ts";
import type { Value } from "../model/value.ts";
import { markedOf } from "./codec.ts";
import type { Point, TransactionHead } from "./history.ts";
import { secretsSince, valuesIn, type LaterSecrets } from "./later-secrets.ts";
import { Projection } from "./projection.ts";
import type { Reader } from "./reader.ts";
import { PURGED, type StoredObject } from "./record.ts";
import type { State } from "./store.ts";
import { isApplying } from "./workflow.ts";

const SHELL_WORD = /(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/g;
const TAG_WORD = /^'?((?:-t=?|--?tag=)?)([^=]+)=/;

export interface Logbook {
  readonly reader: Reader;
  readonly projection: Projection;
  projectionAt(point: Point): Promise<Projection>;
}

/**
 * A value is found by its place, in the same node under any address, and by its text anywhere. Values are marked,
 * so they can still be compared and revealed; in other texts a secret is replaced.
 */
export class Redactor {
  readonly #secrets: LaterSecrets;
  readonly #candidates: Scrubber;
  /** The texts that count as no secret. Finding them decodes the whole state, so it waits for a first match. */
  readonly #findPublic: () => ReadonlySet<string>;
  readonly #present: State;
  #confirmed: Scrubber | undefined;

  private constructor(secrets: LaterSecrets, present: State, complete: State | undefined) {
    this.#secrets = secrets;
    this.#present = present;
    this.#candidates = new Scrubber(secrets.texts);
    this.#findPublic = () => (complete ? publicTexts(this.#candidates, complete, present) : new Set());
  }

  /** For the points from `point` on. */
  static async since(log: Logbook, point: Point): Promise<Redactor> {
    const secrets = await secretsSince(log, point);
    const complete = secrets.texts.size > 0 ? await lastCompleteState(log) : undefined;
    return new Redactor(secrets, log.projection, complete);
  }

  /** For a reader who has asked to see everything, or where there is nothing to add. */
  static none(): Redactor {
    const secrets = {
      isEmpty: true,
      texts: new Set<string>(),
      inputs: new Set<InputId>(),
      placesOf: () => [],
    };
    return new Redactor(secrets, Projection.empty(), undefined);
  }

  holdsSecret(text: string): boolean {
    return this.#candidates.holdsSecret(text) && this.#scrubber.holdsSecret(text);
  }

  /** The secrets in a text, as it spells them. */
  secretsIn(text: string): string[] {
    return [...this.#scrubber.spellingsIn([text])];
  }

  text(text: string): string {
    return this.holdsSecret(text) ? this.#scrubber.mask(text) : text;
  }

  /** Whether the recorded value of an input must be left out. */
  hidesInput(id: InputId, value: string): boolean {
    return this.#secrets.inputs.has(id) || this.holdsSecret(value);
  }

  command(command: string): string {
    const byName = command.replace(SHELL_WORD, (word) => {
      const [, flag, name] = TAG_WORD.exec(word) ?? [];
      const isSecret = name !== undefined && name !== "env" && this.#secrets.inputs.has(`tag:${name}`);
      return isSecret ? shellWord(`${flag}${name}=${MASK}`) : word;
    });
    return this.text(byName);
  }

  /** `places` are those that a later version of the value has as sensitive. */
  value(marked: MarkedValue, places: readonly Path[] = []): MarkedValue {
    const { value } = marked;
    if (value === PURGED) return marked;
    const known = [...places.flatMap((place) => placeIn(value, place)), ...marked.sensitive];
    const paths = [...known, ...placesQuoting({ value, sensitive: known }, (text) => this.holdsSecret(text))];
    if (paths.every((path) => marked.sensitive.some((own) => startsWith(path, own)))) return marked;
    return { value, sensitive: [...new Map(paths.map((path) => [JSON.stringify(path), path])).values()] };
  }

  attributes(address: Address, point: Point, marked: MarkedValue): MarkedValue {
    return this.value(marked, this.#secrets.placesOf(address, point));
  }

  object(address: Address, point: Point, object: StoredObject): StoredObject {
    const { sensitive } = this.attributes(address, point, markedOf(object));
    return sensitive === object.sensitive ? object : { ...object, sensitive };
  }

  output(name: Address, marked: MarkedValue): MarkedValue {
    return this.value(marked, this.#present.outputs.get(name)?.sensitive);
  }

  providerSettings(key: string, value: Value): MarkedValue {
    const omitted = this.#present.providers.get(key)?.omitted ?? [];
    return this.value(
      { value, sensitive: [] },
      omitted.map(parsePath).filter((path) => path !== undefined),
    );
  }

  /** Most readers look at few of the records, so each is searched when it is first read. */
  state(state: State): State {
    if (this.#secrets.isEmpty) return state;
    const redacted = <Holder extends { readonly object: StoredObject }>(address: Address, holder: Holder) => {
      let object: StoredObject | undefined;
      const get = (): StoredObject => (object ??= this.object(address, state.seq, holder.object));
      return Object.defineProperty({ ...holder }, "object", { get, enumerable: true });
    };
    return {
      ...state,
      records: mapped(state.records, redacted),
      deposed: mapped(state.deposed, (address, objects) => objects.map((each) => redacted(address, each))),
      outputs: mapped(state.outputs, (name, output) => this.output(name, output)),
    };
  }

  plan(plan: PlanReport, point: Point): PlanReport {
    const { configuration } = plan;
    return {
      ...this.labels(plan),
      ...(configuration && {
        configuration: {
          nodes: configuration.nodes.map((node) => this.#written(node)),
          providers: configuration.providers.map((provider) => this.#written(provider)),
        },
      }),
      changes: plan.changes.map((change) => this.change(change, point)),
      outputs: plan.outputs.map((output) => bothSides(output, (side) => this.output(output.name, side))),
      hints: plan.hints.map((hint) => this.text(hint)),
      warnings: plan.warnings.map((warning) => this.text(warning)),
    };
  }

  change(change: Change, point: Point): Change {
    const { address, movedFrom, drift, reasons, warnings, importId } = change;
    const redact = (side: MarkedValue): MarkedValue =>
      this.attributes(
        address,
        point,
        movedFrom === undefined ? side : this.attributes(movedFrom, point, side),
      );
    return {
      ...bothSides(change, redact),
      reasons: reasons.map((reason) => this.text(reason)),
      ...(drift && { drift: bothSides(drift, redact) }),
      ...(warnings && { warnings: warnings.map((warning) => this.text(warning)) }),
      ...(importId !== undefined && { importId: this.text(importId) }),
    };
  }

  /** Of a transaction or a plan. */
  labels<Labelled extends Pick<TransactionHead, "command" | "reason">>(labelled: Labelled): Labelled {
    const { command, reason } = labelled;
    return { ...labelled, command: this.command(command), ...(reason && { reason: this.text(reason) }) };
  }

  #written<Body extends { readonly expressions: readonly Expression[] }>(body: Body): Body {
    const expressions = body.expressions.map(({ constant, ...rest }) =>
      constant === undefined || this.holdsSecret(constant) ? rest : { constant, ...rest },
    );
    return { ...body, expressions };
  }

  get #scrubber(): Scrubber {
    if (this.#confirmed) return this.#confirmed;
    const open = this.#findPublic();
    return (this.#confirmed = new Scrubber([...this.#secrets.texts].filter((text) => !open.has(text))));
  }
}

/** Whether the present needs no redactor. Format 1 did not mark the digests of secrets. */
export async function isFullyMarked({ reader, projection }: Omit<Logbook, "projectionAt">): Promise<boolean> {
  const ending = projection.marks.lastComplete?.ending;
  return ending !== undefined && isLastApplyComplete(projection) && (await reader.at(ending)).header.v > 1;
}

/** Only a complete apply marks all that a secret reaches. True also before the first apply. */
function isLastApplyComplete({ marks, open }: Projection): boolean {
  return marks.lastApply === marks.lastComplete?.ending && ![...open.values()].some(isApplying);
}

async function lastCompleteState(log: Logbook): Promise<State | undefined> {
  if (isLastApplyComplete(log.projection)) return log.projection;
  const ending = log.projection.marks.lastComplete?.ending;
  return ending === undefined ? undefined : log.projectionAt(ending);
}

/**
 * The candidates that a complete apply left in clear, such as a user name that is also part of a sensitive map.
 * Masking those would hide nothing. One that has been marked since that apply is not among them.
 */
function publicTexts(candidates: Scrubber, complete: State, present: State): Set<string> {
  const values = valuesIn(complete);
  const open = candidates.spellingsIn([...complete.records.keys(), ...values.flatMap(openTexts)]);
  if (complete === present) return open;
  return new Set(
    [...candidates.spellingsIn(values.flatMap(sensitiveTexts))].filter((text) => open.has(text)),
  );
}

/** Where an older value has what stands at `place` today: there, or in a text that has since been taken apart. */
function placeIn(value: Value, place: Path): Path[] {
  const found = valueAt(value, place);
  if (found !== undefined) return found === null ? [] : [place];
  const end = place.findIndex((_, index) => scalarText(valueAt(value, place.slice(0, index)) ?? null));
  return end < 0 ? [] : [place.slice(0, end)];
}

function bothSides<Sided extends Pick<Change, "before" | "after">>(
  sided: Sided,
  redact: (side: MarkedValue) => MarkedValue,
): Sided {
  const { before, after } = sided;
  return { ...sided, ...(before && { before: redact(before) }), ...(after && { after: redact(after) }) };
}

function mapped<Row>(
  table: ReadonlyMap<Address, Row>,
  change: (address: Address, row: Row) => Row,
): Map<Address, Row> {
  return new Map(Array.from(table, ([address, row]) => [address, change(address, row)]));
}
