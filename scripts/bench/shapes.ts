// Graphs on which a careless engine turns quadratic. They use pravo.#Value, so that no provider hides the growth.
import { race, spell, table } from "./measure.ts";
import { pravoBench, range, type Setting } from "./setting.ts";

const members = (count: number) =>
  `group: {for i in list.Range(0, ${count}, 1) {"m\\(i)": pravo.#Value & {input: i}}}`;

export const SHAPES = {
  chain: (count: number) =>
    `import "pravo.dev/pravo"\n` +
    range(count)
      .map((index) => `link${index}: pravo.#Value & {input: ${index === 0 ? 0 : `link${index - 1}.id`}}`)
      .join("\n"),
  "fan-in": (count: number) =>
    `import ("list", "pravo.dev/pravo")\n${members(count - 1)}\nsink: pravo.#Value & {input: [for member in group {member.id}]}`,
  "readers of one group": (count: number) =>
    `import ("list", "pravo.dev/pravo")\n${members(count / 2)}\n` +
    `readers: {for i in list.Range(0, ${count / 2}, 1) {"r\\(i)": pravo.#Value & {$depends_on: [group]}}}`,
};

export async function shapes(setting: Setting): Promise<void> {
  const row = table("Shapes of graph", ["Shape", "Resources", "First apply", "No-change plan", "Destroy"]);
  for (const [name, shape] of Object.entries(SHAPES)) {
    for (const size of setting.sizes) {
      const bench = pravoBench(setting);
      bench.write("main.cue", `package bench\n${shape(size)}\n`);
      await bench.run("init");
      const samples = await race(
        setting.rounds,
        () => bench.run("apply --auto-approve", new RegExp(`${size} added`)),
        () => bench.run("plan", /No changes/),
        () => bench.run("destroy --auto-approve", new RegExp(`${size} destroyed`)),
      );
      row(name, size, ...samples.map(spell));
      bench.dispose();
    }
  }
}
