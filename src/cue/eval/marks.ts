import type { Mark } from "../host.ts";

/** A set of marks, kept as the unions that made it, so that a union costs the same whatever its size. */
export type Marks = MarkTree | undefined;

interface MarkTree {
  readonly left: Marks;
  readonly right: Marks;
  /** Given for a leaf, and filled in for a union once it has been asked for. */
  members: ReadonlySet<Mark> | undefined;
}

const NONE: ReadonlySet<Mark> = new Set();

export function marksOf(members: ReadonlySet<Mark>): Marks {
  return members.size === 0 ? undefined : { left: undefined, right: undefined, members };
}

export function singleMark(mark: Mark | undefined): Marks {
  return mark === undefined ? undefined : marksOf(new Set([mark]));
}

export function union(left: Marks, right: Marks): Marks {
  if (right === undefined || left === right) return left;
  if (left === undefined || right.left === left || right.right === left) return right;
  if (left.left === right || left.right === right) return left;
  return { left, right, members: undefined };
}

export function markSet(marks: Marks): ReadonlySet<Mark> {
  if (marks === undefined) return NONE;
  if (marks.members !== undefined) return marks.members;
  const members = new Set<Mark>();
  const trees = new Set([marks]);
  for (const tree of trees) {
    if (tree.members !== undefined) {
      for (const mark of tree.members) members.add(mark);
      continue;
    }
    if (tree.left !== undefined) trees.add(tree.left);
    if (tree.right !== undefined) trees.add(tree.right);
  }
  marks.members = members;
  return members;
}
