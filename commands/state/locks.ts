import { Flags } from "@oclif/core";
import { isWithin, parseAddress, type Address } from "../../src/model/address.ts";
import { PravoError } from "../../src/model/diagnostic.ts";
import { addressHint } from "../../src/model/suggestion.ts";
import { claimDocument, claimLines } from "../../src/render/history.ts";
import type { OpenedState } from "../../src/state/open.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { stateFlags } from "../frame/flags.ts";
import { withHistory, withMaintenance } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";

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
    const { strays, ended } = await withMaintenance(flags, async (store, labels) => {
      const dismissed = flags.stale ? (await store.status()).strays : [];
      const claims = await store.unlock(target, labels);
      if (typeof target === "string" && claims.length === 0) await refuseUnknown(store, target);
      return { strays: dismissed, ended: claims };
    });
    const lines = [...new Set(ended.map(({ address }) => `Unlocked ${address}`))];
    for (const { address } of strays) lines.push(`Dismissed the stray object of ${address}`);
    stdout.answer(flags, {
      lines: lines.length > 0 ? lines : ["Nothing to unlock."],
      document: ended.map(claimDocument),
    });
  }
}

/** A mistyped address must not pass for one that nobody holds. */
async function refuseUnknown(history: OpenedState, address: Address): Promise<void> {
  const { records, doubts } = await history.current();
  const known = [
    ...(await history.claims()).map((claim) => claim.address),
    ...records.keys(),
    ...doubts.keys(),
  ];
  if (known.some((each) => isWithin(each, address))) return;
  throw new PravoError("failure", `${address} matches no claim and no record`, {
    hint: addressHint(address, known) ?? '"pravo state locks" lists the claims.',
  });
}
