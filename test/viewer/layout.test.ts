import fc from "fast-check";
import { expect, test } from "vitest";
import { bulk } from "../../src/viewer/page/geometry.ts";
import { drawingOf } from "../../src/viewer/page/layout.ts";
import { firstOpen, READABLE } from "../../src/viewer/page/opening.ts";
import { readersOf, treeOf } from "../../src/viewer/page/tree.ts";

/** Takes what each resource reads, by address. */
function tree(resources: Record<string, string[]>) {
  const addresses = [...new Set([...Object.keys(resources), ...Object.values(resources).flat()])];
  const positions = new Map(addresses.map((address, index) => [address, index]));
  const reads = Object.values(resources).map((edges) => edges.map((edge) => positions.get(edge)!));
  const types = reads.map(() => 0);
  return treeOf({
    subject: "run",
    from: 0,
    to: 1,
    size: addresses.length,
    addresses,
    typeNames: ["thing"],
    types,
    reads,
    marks: [],
  });
}

const numbered = (length: number, entry: (index: number) => [string, string[]]) =>
  Object.fromEntries(Array.from({ length }, (_, index) => entry(index)));

test.each([
  ["a flat chain", numbered(10_000, (index) => [`link${index}`, [`link${index - 1}`]])],
  [
    "a list that reads one source",
    { hub: [], ...numbered(10_000, (index) => [`spokes[${index}]`, ["hub"]]) },
  ],
  ["many small groups", numbered(10_000, (index) => [`g${index >> 1}.r${index % 2}`, []])],
])("%s starts as a few cards that hold every resource", (_, resources) => {
  const built = tree(resources);
  const cards = drawingOf(built.top, firstOpen(built)).boxes.filter(({ isOpen }) => !isOpen);
  const held = cards.flatMap(({ item }) => (item.kind === "group" ? item.resources : [item]));
  expect(cards.length).toBeLessThanOrEqual(40);
  expect(held.map(({ id }) => id).sort()).toEqual(Object.keys(resources).sort());
});

test("groups start open only while the whole can be read, unless too little would show", () => {
  const stacked = (groups: number) =>
    tree(
      numbered(groups * 3, (index) => [
        `g${Math.floor(index / 3)}.r${index % 3}`,
        index < 3 ? [] : [`g${Math.floor(index / 3) - 1}`],
      ]),
    );
  expect(firstOpen(stacked(3)).size).toBe(3);
  const tall = stacked(6);
  expect(firstOpen(tall).size).toBeGreaterThan(0);
  expect(firstOpen(tall).size).toBeLessThan(6);
  expect(bulk(drawingOf(tall.top, firstOpen(tall)))).toBeLessThanOrEqual(READABLE);
  const chain = tree(numbered(20, (index) => [`only.r${index}`, [`only.r${index - 1}`]]));
  expect([...firstOpen(chain)]).toEqual(["only.*"]);
});

test("a long series does not hide the resources beside it", () => {
  const { top } = tree({ hub: [], ...numbered(100, (index) => [`node${index}`, ["hub"]]) });
  expect(top.members.map(({ label }) => label)).toEqual(["node0 … node99", "hub"]);
});

test("an edge to a group counts for all that is in it", () => {
  const built = tree({ "dns.a": [], 'dns."b.c"': [], web: ["dns"], other: ["dns.a"] });
  expect(readersOf(built, built.resources.get('dns."b.c"')!).map(({ id }) => id)).toEqual(["web"]);
});

test("whatever the graph, each box lies inside its group and overlaps no other", () => {
  const address = fc
    .tuple(fc.array(fc.constantFrom("a", "b", "c"), { maxLength: 2 }), fc.nat(7))
    .map(([groups, index]) => [...groups, `r${index}`].join("."));
  const edges = fc.array(fc.oneof(address, fc.constantFrom("a", "b.c")), { maxLength: 3 });
  const graphs = fc.dictionary(address, edges, { minKeys: 1, maxKeys: 30, size: "max" });
  fc.assert(
    fc.property(graphs, (resources) => {
      const built = tree(resources);
      const all = built.top.resources.flatMap(({ holders }) => holders.map(({ id }) => id));
      const { boxes, arrows } = drawingOf(built.top, new Set(all));
      expect(arrows.flatMap(({ points }) => points).every(({ x, y }) => Number.isFinite(x + y))).toBe(true);
      const misplaced = boxes.flatMap((a, index) =>
        boxes.slice(index + 1).filter((b) => {
          const wide = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
          const high = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
          const isHeld = b.item.holders.some((holder) => holder === a.item);
          return isHeld ? wide < b.width - 0.01 || high < b.height - 0.01 : wide > 0 && high > 0;
        }),
      );
      expect(misplaced.map(({ item }) => item.id)).toEqual([]);
    }),
    { seed: 8, numRuns: 40 },
  );
});
