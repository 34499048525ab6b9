/**
 * A field that is nothing but a reference has the value of its target, so whoever reads it can go straight there.
 * That keeps long chains of references, and many references to one large struct, linear.
 */
import type { Conjunct } from "./conjunct.ts";
import { cycleOf } from "./cycles.ts";
import { isReference, TOP } from "./expr.ts";
import { evaluate } from "./expression.ts";
import { Cell, type Machine } from "./machine.ts";
import { namesDefinition } from "./reference.ts";
import { isVertex } from "./value.ts";
import { isWithin, type Vertex } from "./vertex.ts";

export class Link extends Cell {
  readonly #vertex: Vertex;
  /** What the reference names, and the end of the chain that starts there. */
  next: Vertex | undefined;
  target: Vertex | undefined;
  /** The same, but going on into templates. */
  source: Vertex | undefined;

  constructor(vertex: Vertex) {
    super();
    this.#vertex = vertex;
  }

  compute(machine: Machine): void {
    const vertex = this.#vertex;
    const conjunct = soleReference(vertex.conjuncts);
    machine.depend(vertex);
    if (conjunct === undefined) return;
    const closes = namesDefinition(conjunct.expr);
    const writtenInOperand = vertex.detached || (vertex.inline && conjunct.trail?.into.inline === false);
    if (closes && !writtenInOperand) return;
    machine.note(conjunct.marks);
    const direct = evaluate(machine, conjunct.expr, conjunct.env);
    if (!isVertex(direct)) return;
    const target = sourceOf(machine, direct);
    const cycle = cycleOf(vertex, target, conjunct.trail);
    // An operand is never exported whole, so it may be infinite as long as what is selected from it is not.
    const harmless =
      (vertex.inline && target !== vertex && isWithin(vertex, target) && !closes) ||
      (writtenInOperand && cycle === "structural");
    if (!harmless && (closes || cycle !== undefined || isWithin(target, vertex))) return;
    this.source = target;
    // A field that copies a template is the first place where the template's slots exist.
    if (vertex.regular && !direct.regular && machine.slots !== undefined) return;
    this.next = direct;
    this.target = follow(machine, direct);
  }

  clear(): void {
    this.next = this.target = this.source = undefined;
  }
}

export function soleReference(conjuncts: readonly Conjunct[]): Conjunct | undefined {
  let found: Conjunct | undefined;
  for (const conjunct of conjuncts) {
    const { expr } = conjunct;
    if (expr.kind === "literal" && expr.value === TOP) continue;
    if (found !== undefined || conjunct.guard !== undefined || !isReference(expr)) return undefined;
    found = conjunct;
  }
  return found?.cyclic === false ? found : undefined;
}

/** Like `follow`, but also into definitions and templates, and never into an operand. Only the values are alike. */
export function sharedWith(machine: Machine, vertex: Vertex): Vertex {
  if (soleReference(vertex.place.conjuncts) === undefined) return vertex;
  const seen = new Set([vertex]);
  let shared = vertex;
  for (const from of seen) {
    shared = from;
    const conjunct = soleReference(from.place.conjuncts);
    const next = follow(machine, from);
    const target = next !== from ? next : conjunct && evaluate(machine, conjunct.expr, conjunct.env);
    if (target !== undefined && isVertex(target) && (from.inline || !target.inline)) seen.add(target);
  }
  return shared;
}

/** The vertex at the end of a chain of fields that are nothing but references. */
export function follow(machine: Machine, vertex: Vertex): Vertex {
  return endOf(machine, vertex, "target");
}

/** The vertex whose conjuncts a reference to `vertex` comes down to. It is the same with a host and without. */
export function sourceOf(machine: Machine, vertex: Vertex): Vertex {
  return endOf(machine, vertex, "source");
}

function endOf(machine: Machine, vertex: Vertex, end: "target" | "source"): Vertex {
  // Every read of a field by an expression starts here.
  machine.slots?.noteFlag(vertex);
  if (vertex.link === undefined && (vertex.place !== vertex || soleReference(vertex.conjuncts) === undefined))
    return vertex;
  const link = (vertex.link ??= new Link(vertex));
  const found = machine.force(link) ? link[end] : undefined;
  if (found === undefined) return vertex;
  machine.note(link.marks);
  return found;
}
