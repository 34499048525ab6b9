import { Bench, race, ratio, spell, table } from "./measure.ts";
import { pravoBench, type Setting } from "./setting.ts";

export async function start(setting: Setting): Promise<void> {
  const [node, pravo] = [new Bench([process.execPath]), pravoBench(setting)];
  pravo.write(
    "main.cue",
    'package bench\nimport "pravo.dev/pravo"\na: pravo.#Value\nid: pravo.#Output & {value: a.id}\n',
  );
  await pravo.run("init");
  await pravo.run("apply --auto-approve");
  const [bare, help, output] = await race(
    setting.rounds * 5,
    () => node.run("-e 0"),
    () => pravo.run("--help", /apply/),
    () => pravo.run("output", /^id: /),
  );
  const row = table("Starting", ["Command", "Time", "Times `node -e 0`"]);
  row("`node -e 0`", spell(bare), "");
  row("`pravo --help`", spell(help), ratio(help, bare));
  row("`pravo output`", spell(output), ratio(output, bare));
  for (const bench of [node, pravo]) bench.dispose();
}
