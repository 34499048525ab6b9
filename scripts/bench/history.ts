// Whether a long history slows the present.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { bindingOf } from "../../src/engine/binding.ts";
import { openState } from "../../src/state/open.ts";
import { race, ratio, spell, table } from "./measure.ts";
import { pravoBench, type Setting } from "./setting.ts";
import { SHAPES } from "./shapes.ts";

const RESOURCES = 1000;

/** Appends applies that each write every record again, and gives the sequence number half-way. */
export async function lengthen(path: string, events: number): Promise<number> {
  const store = await openState({ path }, { env: {} });
  for (let state = await store.current(); state.seq < events; state = await store.current()) {
    const transaction = await store.begin({ kind: "apply", command: "pravo apply" });
    await transaction.record(
      ...[...state.records.values()].map(({ address, revision, generation, object, ...binding }) => ({
        type: "ObjectRecorded" as const,
        action: "update" as const,
        address,
        revision: revision + 1,
        generation,
        binding: bindingOf(binding),
        object,
      })),
    );
    await transaction.finish("applied", `0 added, ${state.records.size} changed, 0 destroyed`);
  }
  await store.close();
  return events >> 1;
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
  const middle = await lengthen(join(old.directory, "pravo.state"), setting.events);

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
    ["state list --at @1500", /link5/, `state list --at @${middle}`],
    ["state log link5 --limit 10", /link5/],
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
