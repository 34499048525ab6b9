/**
 * Decides a vertex's disjunctions. Each way of choosing disjuncts is a candidate: a vertex with the same conjuncts,
 * computed afresh. Disjunctions are taken one at a time, and candidates that fail or repeat are dropped early.
 */
import type { Span } from "../syntax/source.ts";
import type { Agenda } from "./agenda.ts";
import { appendBriefly } from "./append.ts";
import type { Conjunct } from "./conjunct.ts";
import { decideConstant } from "./constant.ts";
import { type Pairing, type Rank, rankPairings } from "./defaults.ts";
import { fingerprintOf, sameValue } from "./equality.ts";
import { type Disjunction, type Expr, type Option, referenceTo } from "./expr.ts";
import { circular, Failure } from "./failure.ts";
import type { Machine } from "./machine.ts";
import { type Marks, union } from "./marks.ts";
import { sameScalar } from "./operators.ts";
import { differing } from "./scalar.ts";
import { isInDefinition } from "./scope.ts";
import { judge } from "./validate.ts";
import { ANY, isScalar, type Kinds, kindsOf, LIST, STRUCT } from "./value.ts";
import { Vertex } from "./vertex.ts";

/** A disjunction as one vertex meets it. Candidates know it by where it is written, and how many from there came before. */
export interface Undecided {
  readonly conjunct: Conjunct;
  readonly disjunction: Disjunction;
  readonly turn: number;
}

export interface Choice {
  readonly of: Undecided;
  readonly index: number;
  readonly up: Choice | undefined;
}

export interface Disjunct {
  readonly vertex: Vertex;
  rank: Rank;
  /** The option that it took last was marked as a default. */
  readonly starred: boolean;
  /** Whether it stands may turn on an unknown. */
  readonly doubtful: boolean;
  readonly incomplete: Failure | undefined;
  /** Those of all that is in it. */
  readonly marks: Marks;
}

export class Decision {
  readonly undecided: readonly Undecided[];
  /** Those of the vertex before any choice. */
  readonly kinds: Kinds;
  /** The candidates that stand. None if all fail, or if the choice turns on an unknown. */
  disjuncts: readonly Disjunct[] = [];
  /** The only disjunct, or the only default. While the decision runs, the candidate being tried. */
  chosen: Vertex | undefined;
  /** No candidate had members, even among those that failed. */
  flat = true;
  /** How its defaults came about bears on what they do in a copy, so a copy has to decide it again. */
  intricate = false;
  doubtful = false;
  /** All else in the vertex came to a kind and constraints, which candidates take as they are. */
  plain = false;
  expression: Disjunction | undefined;
  /** The candidates made from this one, kept while the decision runs in case it is cut short. */
  candidates: Map<Option, Vertex> | undefined;

  constructor(undecided: readonly Undecided[], kinds: Kinds) {
    this.kinds = kinds;
    this.undecided = undecided;
  }
}

/** Beyond this a decision is copied as its outcome, or a chain of defaults would take quadratic time. */
const MOST_REPEATED = { tries: 40, depth: 3 };

const sameTurn = (left: Undecided, right: Undecided): boolean =>
  left.disjunction.at === right.disjunction.at && left.turn === right.turn;

export function addDisjunction(
  vertex: Vertex,
  agenda: Agenda,
  conjunct: Conjunct,
  disjunction: Disjunction,
): void {
  // An error deep in an option fails the whole choice. In an operand, only the search would ever come upon it.
  const sole = vertex.inline ? undefined : soleFit(disjunction, vertex.kinds);
  if (sole !== undefined) {
    agenda.narrowed = true;
    vertex.picks ||= agenda.grounded;
    return agenda.defer(conjunct.with(sole));
  }
  const meeting = { conjunct, disjunction, turn: turnOf(agenda, conjunct) };
  const choice = choiceFor(meeting, vertex.choice) ?? presetFor(meeting, agenda);
  if (choice !== undefined) {
    const { value } = disjunction.options[choice.index] ?? {};
    return value === undefined
      ? vertex.fail(circular(vertex, disjunction.at))
      : agenda.defer(conjunct.with(value));
  }
  agenda.undecided = appendBriefly(agenda.undecided, meeting);
  vertex.tentative = true;
}

function choiceFor(meeting: Undecided, latest: Choice | undefined): Choice | undefined {
  let choice = latest;
  while (choice !== undefined && !sameTurn(choice.of, meeting)) choice = choice.up;
  return choice;
}

function presetFor(meeting: Undecided, { presets }: Agenda): Choice | undefined {
  return presets?.map((latest) => choiceFor(meeting, latest)).find((choice) => choice !== undefined);
}

function turnOf(agenda: Agenda, conjunct: Conjunct): number {
  let turn = 0;
  for (const { expr, env } of agenda.disjunctions ?? []) {
    // Met again in the same environment, it must be decided the same way.
    if (expr === conjunct.expr && env === conjunct.env) return turn;
    if (expr.at === conjunct.expr.at) turn++;
  }
  agenda.disjunctions = appendBriefly(agenda.disjunctions, conjunct);
  return turn;
}

/** The one option that is of the right kind, where that shows unevaluated: the struct in `{a: int} | null`. */
function soleFit({ options }: Disjunction, kinds: Kinds): Expr | undefined {
  if (kinds === ANY) return undefined;
  let fit: Expr | undefined;
  for (const { value, preferred } of options) {
    const own = preferred ? undefined : evidentKinds(value);
    if (own === undefined) return undefined;
    if ((own & kinds) === 0) continue;
    if (fit !== undefined) return undefined;
    fit = value;
  }
  return fit;
}

function evidentKinds(expr: Expr): Kinds | undefined {
  if (expr.kind === "literal")
    return isScalar(expr.value) || expr.value.type === "type" ? kindsOf(expr.value) : undefined;
  if (expr.kind === "struct") return expr.body().embeds ? undefined : STRUCT;
  return expr.kind === "list" ? LIST : undefined;
}

/** The disjuncts of a decision with no members, to unify elsewhere without deciding it all again. */
export function flatDisjunction(decision: Decision, at: Span): Disjunction {
  return (decision.expression ??= {
    kind: "or",
    at,
    options: decision.disjuncts.map(({ vertex, rank }) => ({
      value: referenceTo(vertex, at),
      preferred: rank === "default",
    })),
  });
}

/** A `bare` vertex has no members and no failure, nor anything that may yet bring them. */
export function decide(
  machine: Machine,
  vertex: Vertex,
  undecided: readonly Undecided[],
  bare: boolean,
): void {
  if (
    bare &&
    vertex.place === vertex &&
    vertex.decision === undefined &&
    decideConstant(machine, vertex, undecided)
  ) {
    vertex.tentative = vertex.parent?.tentative ?? false;
    return;
  }
  const decision = (vertex.decision ??= new Decision(undecided, vertex.kinds));
  if (vertex.place !== vertex) return;
  decision.plain = bare && !vertex.unknown;
  const search = new Search(machine, vertex, decision);
  const found = search.complete(
    { vertex, rank: "neutral", starred: false, doubtful: false, incomplete: undefined, marks: undefined },
    [],
  );
  vertex.tentative = vertex.parent?.tentative ?? false;
  if (found.length > 1) for (const { marks } of found) machine.note(marks);
  vertex.deepMarks = union(vertex.deepMarks, machine.marks);
  vertex.failure = decision.chosen = decision.candidates = undefined;
  const whole = vertex.tentative ? found : found.filter(({ incomplete }) => incomplete === undefined);
  const disjuncts = whole.length === 0 && found.length === 1 ? found : whole;
  if (disjuncts.length === 0) return vertex.fail(emptyDisjunction(vertex, found, search.failures));
  const defaults = disjuncts.filter(({ rank }) => rank === "default");
  const leading = defaults.length > 0 ? defaults : disjuncts;
  vertex.kinds = disjuncts.reduce((kinds, disjunct) => kinds | disjunct.vertex.kinds, 0);
  decision.doubtful = disjuncts.some(({ doubtful }) => doubtful);
  if (disjuncts.length > 1 && leading.some(({ doubtful }) => doubtful)) {
    vertex.unknown = true;
    vertex.members = undefined;
    decision.flat = false;
    return;
  }
  decision.disjuncts = disjuncts;
  decision.intricate = search.isIntricate(disjuncts.length);
  const [first, ...rivals] = leading;
  if (first === undefined || (vertex.tentative && rivals.length > 0)) return;
  // To `cue`, all that comes through one definition is closed alike.
  const rigour =
    rivals.length > 0 && undecided.some(({ conjunct }) => isInDefinition(conjunct.scope))
      ? "defined"
      : "finished";
  if (rivals.every((rival) => sameValue(machine, first.vertex, rival.vertex, rigour)))
    decision.chosen = first.vertex;
}

function emptyDisjunction(vertex: Vertex, found: readonly Disjunct[], failures: readonly Failure[]): Failure {
  const incomplete = found.flatMap((disjunct) => disjunct.incomplete ?? []);
  const custom = failures.find((failure) => failure.custom);
  if (custom !== undefined) return custom;
  const causes = incomplete.length > 0 ? incomplete : [...new Set(failures)];
  const [first] = causes;
  // What every disjunct waits for is no fault of the disjunction.
  const isShared = ({ fatal, spans }: Failure): boolean =>
    !fatal &&
    spans.length === first?.spans.length &&
    spans.every((span, index) => span === first.spans[index]);
  if (first !== undefined && (causes.length === 1 || causes.every(isShared))) return first;
  const fatal = incomplete.length === 0;
  const message = `${causes.length} errors in empty disjunction:`;
  const failure = new Failure(fatal ? "conflict" : "incomplete", fatal, message, [vertex.span]);
  failure.causes = causes;
  return failure.blaming(first?.culprit);
}

/**
 * A default that cannot be computed, such as a missing field, is as good as eliminated, unless it has fields to
 * which a disjunction still to be decided could bring what it lacks.
 */
function isViable({ vertex: { failure, members, tentative } }: Disjunct): boolean {
  return failure === undefined || (tentative && members !== undefined && members.literals.length > 0);
}

class Search {
  readonly failures: Failure[] = [];
  #tries = 0;
  #depth = 0;
  #deepest = 0;
  #metDefault = false;
  readonly #machine: Machine;
  readonly #vertex: Vertex;
  readonly #decision: Decision;

  constructor(machine: Machine, vertex: Vertex, decision: Decision) {
    this.#machine = machine;
    this.#vertex = vertex;
    this.#decision = decision;
  }

  /** Whether more went on than listing the disjuncts found, and little enough to repeat in each copy. */
  isIntricate(found: number): boolean {
    if (!this.#metDefault && this.#decision.undecided.length === 1) return false;
    return this.#tries > found && this.#tries <= MOST_REPEATED.tries && this.#deepest <= MOST_REPEATED.depth;
  }

  /** Decides all of a candidate's disjunctions but those in `later`. */
  complete(start: Disjunct, later: readonly Undecided[]): Disjunct[] {
    const open = (disjunct: Disjunct): Undecided[] =>
      disjunct.vertex.decision?.undecided.filter((one) => !later.some((other) => sameTurn(one, other))) ?? [];
    let disjuncts = [start];
    while (disjuncts.some((disjunct) => open(disjunct).length > 0)) {
      const pairings: Pairing[] = [];
      for (const left of disjuncts) {
        const [next, ...rest] = open(left);
        if (next === undefined)
          pairings.push({ left, mark: "neutral", results: [left], viable: isViable(left) });
        else this.#pair(left, next, [...later, ...rest], pairings);
      }
      disjuncts = this.#distinct(rankPairings(pairings));
    }
    return disjuncts;
  }

  #pair(left: Disjunct, of: Undecided, later: readonly Undecided[], pairings: Pairing[]): void {
    const { options } = of.disjunction;
    const unmarked = options.some(({ preferred }) => preferred) ? "other" : "neutral";
    this.#metDefault ||= unmarked === "other";
    this.#tries += options.length;
    for (const [index, option] of options.entries()) {
      const candidate = this.#try(left.vertex, of, option, index);
      if (candidate === undefined) continue;
      this.#deepest = Math.max(this.#deepest, ++this.#depth);
      const results = this.complete({ ...candidate, rank: left.rank, starred: option.preferred }, later);
      this.#depth--;
      const mark = option.preferred ? "default" : unmarked;
      if (results.length > 0) pairings.push({ left, mark, results, viable: results.some(isViable) });
    }
  }

  #try(from: Vertex, of: Undecided, option: Option, index: number): Disjunct | undefined {
    const machine = this.#machine;
    const place = this.#vertex;
    const { value } = option;
    const { scalar } = from;
    if (
      scalar !== undefined &&
      value.kind === "literal" &&
      isScalar(value.value) &&
      !sameScalar(scalar, value.value)
    ) {
      this.failures.push(differing(value.value, scalar, value.at, from.at).locate(place));
      return undefined;
    }
    const made = from.decision && (from.decision.candidates ??= new Map<Option, Vertex>());
    let vertex = made?.get(option);
    if (vertex === undefined) {
      vertex = new Vertex(place.parent, place.label, place.inline, place);
      vertex.conjuncts = this.#decision.plain
        ? this.#decision.undecided.map(({ conjunct }) => conjunct)
        : place.conjuncts;
      vertex.choice = { of, index, up: from.choice };
      made?.set(option, vertex);
    }
    // A candidate looks for each disjunction among all the others.
    machine.step(value.at, (this.#decision.undecided.length ** 2) >>> 3);
    this.#decision.chosen = vertex;
    const { failure, doubtful, marks } = judge(machine, vertex);
    machine.releaseWatchers(place);
    machine.force(vertex);
    if (vertex.members !== undefined || failure?.code === "cycle") this.#decision.flat = false;
    if (failure?.fatal !== true)
      return { vertex, rank: "neutral", starred: false, doubtful, incomplete: failure, marks };
    this.failures.push(failure);
    return undefined;
  }

  #distinct(disjuncts: readonly Disjunct[]): Disjunct[] {
    if (disjuncts.length < 2) return [...disjuncts];
    const kept: Disjunct[] = [];
    const byFingerprint = new Map<unknown, Disjunct[]>();
    for (const disjunct of disjuncts) {
      const bucket = fingerprintOf(this.#machine, disjunct.vertex);
      const peers = byFingerprint.get(bucket) ?? [];
      byFingerprint.set(bucket, peers);
      const twin = peers.find((peer) => this.#same(peer, disjunct));
      if (twin === undefined) {
        peers.push(disjunct);
        kept.push(disjunct);
      } else if (disjunct.rank === "default") twin.rank = "default";
    }
    return kept;
  }

  #same(left: Disjunct, right: Disjunct): boolean {
    if (
      left.doubtful ||
      right.doubtful ||
      (left.incomplete === undefined) !== (right.incomplete === undefined)
    )
      return false;
    const [mine, theirs] = [left.vertex.decision?.undecided ?? [], right.vertex.decision?.undecided ?? []];
    if (mine.length !== theirs.length || !mine.every((one) => theirs.some((other) => sameTurn(one, other))))
      return false;
    return sameValue(this.#machine, left.vertex, right.vertex);
  }
}
