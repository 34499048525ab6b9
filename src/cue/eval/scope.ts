/** The scope of a conjunct: the chain of definitions, `close` calls and embeddings that it came through. */
import type { Vertex } from "./vertex.ts";

export interface Scope {
  /**
   * A `group` is a struct literal that embeds, and each of its embeddings is a child of it. A `reference` closes
   * nothing: it marks what one reference brought into an embedding, so that others can share that.
   */
  readonly kind: "definition" | "close" | "group" | "embedding" | "reference";
  readonly up: Scope | undefined;
  readonly depth: number;
  /** The one vertex that `close` closes, or that an embedding stands in. A definition closes all that is below it. */
  readonly vertex: Vertex | undefined;
  /** The embeddings of the same group that refer to the same value, and are closed as if they had a copy too. */
  sharers: Set<Scope> | undefined;
  /** The copies elsewhere that stand for part of this one. */
  borrowed: Set<Scope> | undefined;
}

function nest(kind: Scope["kind"], up: Scope | undefined, vertex?: Vertex): Scope {
  return { kind, up, depth: (up?.depth ?? 0) + 1, vertex, sharers: undefined, borrowed: undefined };
}

export const closeAll = (up: Scope | undefined): Scope => nest("definition", up);
export const closeOnce = (up: Scope | undefined, vertex: Vertex): Scope => nest("close", up, vertex);
export const group = (up: Scope | undefined): Scope => nest("group", up);
export const embed = (up: Scope | undefined, vertex: Vertex): Scope => nest("embedding", up, vertex);

/** The scope for what a reference brings, if that is no definition. */
export function refer(from: Scope | undefined): Scope | undefined {
  return hostOf(from)?.kind === "embedding" ? nest("reference", from) : from;
}

function hostOf(scope: Scope | undefined): Scope | undefined {
  let host = scope;
  while (host?.kind === "reference") host = host.up;
  return host;
}

/**
 * The scope of a conjunct that is copied into `onto`. Like the reference implementation, this keeps how the
 * conjuncts of the source embed one another, and drops what closed the source from above.
 */
export function graft(
  scope: Scope | undefined,
  onto: Scope | undefined,
  grafted: Map<Scope, Scope>,
): Scope | undefined {
  if (scope === undefined) return onto;
  if (scope.kind !== "group" && scope.kind !== "embedding") return graft(scope.up, onto, grafted);
  let copy = grafted.get(scope);
  if (copy === undefined) grafted.set(scope, (copy = nest(scope.kind, graft(scope.up, onto, grafted))));
  return copy;
}

/** Whether one copy of a value can serve references in both scopes. A copy each would often be quadratic work. */
export function canShare(first: Scope | undefined, second: Scope | undefined): boolean {
  const [left, right] = [hostOf(first), hostOf(second)];
  return (
    left === right || (left?.kind === "embedding" && right?.kind === "embedding" && left.up === right.up)
  );
}

/** Lets a copy stand for the one that a reference in the scope `from` would have made. */
export function share(copy: Scope | undefined, from: Scope | undefined): void {
  const host = hostOf(from);
  if (copy === undefined || host?.kind !== "embedding") return;
  addSharer(copy, host);
  for (let borrower = from; borrower?.kind === "reference"; borrower = borrower.up) {
    (borrower.borrowed ??= new Set<Scope>()).add(copy);
    for (const embedding of borrower.sharers ?? []) addSharer(copy, embedding);
  }
}

function addSharer(copy: Scope, embedding: Scope): void {
  if (copy.sharers?.has(embedding) === true) return;
  (copy.sharers ??= new Set<Scope>()).add(embedding);
  for (const part of copy.borrowed ?? []) addSharer(part, embedding);
}

export function isInDefinition(scope: Scope | undefined): boolean {
  return scope !== undefined && (scope.kind === "definition" || isInDefinition(scope.up));
}

export function isInside(scope: Scope | undefined, outer: Scope): boolean {
  return ancestorAt(scope, outer.depth) === outer;
}

function ancestorAt(scope: Scope | undefined, depth: number): Scope | undefined {
  let ancestor = scope;
  while (ancestor !== undefined && ancestor.depth > depth) ancestor = ancestor.up;
  return ancestor;
}

/** Whether a closing scope allows what is declared in `scope`: that lies in it, or beside an embedding of it. */
export function supports(scope: Scope | undefined, closer: Scope): boolean {
  let mine = scope;
  let theirs: Scope | undefined = closer;
  let myBranch: Scope | undefined;
  let theirBranch: Scope | undefined;
  while (mine !== theirs && mine !== undefined && theirs !== undefined) {
    if (mine.depth > theirs.depth) [myBranch, mine] = [mine, mine.up];
    else [theirBranch, theirs] = [theirs, theirs.up];
  }
  if (mine !== theirs || theirBranch === undefined) return mine === theirs;
  return theirBranch.kind === "embedding" && (myBranch === undefined || !isSharedWith(closer, myBranch));
}

function isSharedWith(closer: Scope, embedding: Scope): boolean {
  for (
    let copy: Scope | undefined = closer;
    copy !== undefined && copy.depth > embedding.depth;
    copy = copy.up
  )
    if (copy.sharers?.has(embedding) === true) return true;
  return false;
}

/** Whether two embeddings that share a closing scope both declare a field. Each would lie beside the other's copy. */
export function vouchForEachOther(declaring: () => readonly (Scope | undefined)[], closer: Scope): boolean {
  for (let copy: Scope | undefined = closer; copy !== undefined; copy = copy.up) {
    const owner = copy.sharers && hostOf(copy.up);
    if (owner === undefined) continue;
    const embeddings = declaring().flatMap((scope) => ancestorAt(scope, owner.depth) ?? []);
    if (new Set(embeddings.filter((one) => one === owner || isSharedWith(closer, one))).size > 1) return true;
  }
  return false;
}
