// Which groups are open before the user has chosen. Marks have no say, so the picture holds still along the timeline.
import { bulk } from "./geometry.ts";
import { drawingOf } from "./layout.ts";
import type { Group, Tree } from "./tree.ts";

/** With fewer cards in view than the least, the picture says too little, however well it fits. */
const [LEAST_CARDS, MOST_CARDS] = [6, 30];

/** A drawing of this bulk can still be read when all of it is on a laptop's screen. */
export const READABLE = 920;

/** Outer and small groups open first, as long as the whole stays readable. */
export function firstOpen({ top }: Tree): ReadonlySet<string> {
  const bulkWith = (open: ReadonlySet<string>): number => bulk(drawingOf(top, open));
  const all = opened(top, () => true);
  if (all.size === 0 || bulkWith(all) <= READABLE) return all;
  const limit = Math.max(READABLE, bulkWith(new Set()));
  return opened(top, (open, cards) => cards < LEAST_CARDS || bulkWith(open) <= limit);
}

function opened(
  top: Group,
  allows: (open: ReadonlySet<string>, cardsBefore: number) => boolean,
): Set<string> {
  const groupsIn = ({ members }: Group): Group[] => members.filter((member) => member.kind === "group");
  const growth = (alike: Group[]): number => alike.reduce((sum, { members }) => sum + members.length - 1, 0);
  let open = new Set<string>();
  let cards = top.members.length;
  // Groups inside one group are likely of one kind, and look best all open or all shut.
  for (let level = groupsIn(top).map((group) => [group]); level.length > 0;) {
    const inner: Group[][] = [];
    for (const alike of level.sort((a, b) => growth(a) - growth(b))) {
      if (cards + growth(alike) > MOST_CARDS) break;
      const wider = new Set([...open, ...alike.map(({ id }) => id)]);
      if (alike.length === 0 || !allows(wider, cards)) continue;
      open = wider;
      cards += growth(alike);
      inner.push(...alike.map(groupsIn));
    }
    level = inner;
  }
  return open;
}
