import { Flags } from "@oclif/core";
import { parseAddress } from "../../src/model/address.ts";
import { PravoError } from "../../src/model/diagnostic.ts";
import { addressHint } from "../../src/model/suggestion.ts";
import { claimDocument, claimLines } from "../../src/render/history.ts";
import { hintLine } from "../../src/render/text.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { stateFlags } from "../frame/flags.ts";
import { withHistory, withMaintenance } from "../frame/root.ts";
import { stderr, stdout } from "../frame/terminal.ts";

export class StateLocks extends PravoCommand {
  static override summary = "List the claims that runs hold.";
  static override flags = stateFlags;
  static override examples = ["pravo state locks"];

  async run(): Promise<void> {
    const { flags } = await this.parse(StateLocks);
    const claims = await withHistory(flags, (history) => history.claims());
    stdout.answer(flags, {
      lines: claims.length > 0 ? claimLines(claims, Date.now()) : ["No locks or reservations held."],
      document: claims.map(claimDocument),
    });
  }
}

export class StateUnlock extends PravoCommand {
  static override summary = "End the claims of a run.";
  static override description =
    "A dead run's claims lapse by themselves. A live run that loses its claims starts no further call and changes no record.";
  static override args = {
    addr: operand({ description: "End all claims of the runs that hold this address." }),
  };
  static override flags = {
    stale: Flags.boolean({ summary: "End the claims that have lapsed, and dismiss stray objects." }),
    ...stateFlags,
  };
  static override examples = ["pravo state unlock web", "pravo state unlock --stale"];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(StateUnlock);
    if ((args.addr === undefined) === !flags.stale)
      throw new PravoError("failure", "give either an address or --stale");
    const target = args.addr === undefined ? ({ stale: true } as const) : parseAddress(args.addr);
    const [strays, ended, held] = await withMaintenance(flags, async (store, labels) => [
      flags.stale ? (await store.status()).strays : [],
      await store.unlock(target, labels),
      await store.claims(),
    ]);
    const lines = [...new Set(ended.map(({ address }) => `Unlocked ${address}`))];
    for (const { address } of strays) lines.push(`Dismissed the stray object of ${address}`);
    stdout.answer(flags, {
      lines: lines.length > 0 ? lines : ["Nothing to unlock."],
      document: ended.map(claimDocument),
    });
    if (ended.length > 0 || typeof target !== "string") return;
    const hint = addressHint(
      target,
      held.map(({ address }) => address),
    );
    if (hint) stderr.print([hintLine(hint)]);
  }
}
