// Whether a long history slows the present.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { listCheckpoints } from "../../src/log/checkpoint-files.ts";
import { lengthen } from "../../test/state/lengthen.ts";
import { race, ratio, spell, table } from "./measure.ts";
import { pravoBench, type Setting } from "./setting.ts";
import { SHAPES } from "./shapes.ts";

const RESOURCES = 1000;

/** The point near `seq` that is furthest from a checkpoint, and so the slowest to open. */
function worstPointNear(state: string, seq: number): number {
  const next = listCheckpoints(join(state, "checkpoints")).find((name) => name.seq >= seq);
  return (next?.seq ?? seq) - 1;
}

export async function history(setting: Setting): Promise<void> {
  const [fresh, old] = [pravoBench(setting), pravoBench(setting)];
  fresh.write(
    "main.cue",
    `package bench\n${SHAPES.chain(RESOURCES)}\nlast: pravo.#Output & {value: link9.id}\n`,
  );
  await fresh.run("init");
  await fresh.run("apply --auto-approve");
  cpSync(fresh.directory, old.directory, { recursive: true });
  const state = join(old.directory, "pravo.state");
  await lengthen(state, setting.events);

  const row = table(`History behind ${RESOURCES} resources`, [
    "Command",
    "One apply",
    `${setting.events} events`,
    "Times as long",
  ]);
  const commands: [string, RegExp, string?][] = [
    ["plan", /No changes/],
    ["output", /^last: /],
    ["state show link5", /revision/],
    [
      `state list --at @${RESOURCES / 2}`,
      /link5/,
      `state list --at @${worstPointNear(state, setting.events >> 1)}`,
    ],
    ["state log link5 --limit 10", /link5/],
    ["state log link5", /create +link5/],
  ];
  for (const [command, expected, later = command] of commands) {
    const [short, long] = await race(
      setting.rounds,
      () => fresh.run(command, expected),
      () => old.run(later, expected),
    );
    row(`\`${later}\``, spell(short), spell(long), ratio(long, short));
  }
  for (const bench of [fresh, old]) bench.dispose();
}
