import { Flags } from "@oclif/core";
import type { RestoreOptions } from "../../src/engine/operations/edit.ts";
import { isWithin, parseAddress, type Address } from "../../src/model/address.ts";
import { PravoError } from "../../src/model/diagnostic.ts";
import type { Document } from "../../src/model/json.ts";
import { narrowed, stateDiff, type Contents } from "../../src/render/state-diff.ts";
import { paragraphs, toned, warningLine } from "../../src/render/text.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { approvalFlags, lockOptionsOf, stateFlags } from "../frame/flags.ts";
import { secrecyOf } from "../frame/root.ts";
import { Session } from "../frame/session.ts";
import { stdout } from "../frame/terminal.ts";

export class StateRollback extends PravoCommand {
  static override summary = "Return the records, and no object, to an earlier point.";
  static override description =
    'The next plan reads and plans the restored records. To return the infrastructure itself, use "pravo rollback".';
  static override args = {
    addr: operand({
      multiple: true,
      description: "Only these records. The default is all, with the outputs.",
    }),
  };
  static override flags = {
    to: Flags.string({ required: true, helpValue: "REV", summary: "The point in history to return to." }),
    ...approvalFlags,
    ...stateFlags,
  };
  static override examples = [
    { description: "Undo a state rm", command: "pravo state rollback --to head~1" },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(StateRollback);
    const addresses = args.addr?.map(parseAddress) ?? [];
    const scoped = (state: Contents): Contents =>
      addresses.length > 0
        ? narrowed(state, (address) => addresses.some((asked) => isWithin(address, asked)))
        : state;
    await Session.run(flags, flags.json ? "document" : "text", async (root, session) => {
      let effect: { patch: Document; unmanaged: readonly Address[] } = { patch: [], unmanaged: [] };
      const approve: RestoreOptions["approve"] = async ({ now, past, unmanaged }) => {
        const { movedBetween } = await import("../../src/state/moved.ts");
        const origins = movedBetween(now, past, await (await root.history()).moves());
        const compared = { before: scoped(now), after: scoped(past), origins };
        if (flags.json) {
          if (!flags["auto-approve"])
            throw new PravoError("failure", "with --json nothing is asked, so changes need --auto-approve");
          const { statePatch } = await import("../../src/render/state-patch.ts");
          effect = { patch: statePatch(compared, secrecyOf(flags)), unmanaged };
          return true;
        }
        session.say(
          paragraphs([
            ["pravo will change these records, and no object:"],
            stateDiff(compared, "will be", secrecyOf(flags)),
            unmanaged.map((address) =>
              warningLine(`${address}: its object stays, and will be left unmanaged`),
            ),
          ]),
        );
        return flags["auto-approve"] || session.prompt.confirm("Do you want to roll the state back?");
      };
      const txn = await root.restore({
        to: flags.to,
        addresses,
        approve,
        ...session.signals,
        ...lockOptionsOf(flags),
      });
      if (flags.json) stdout.json({ txn: txn ?? null, ...effect });
      else if (txn === undefined)
        session.say([[toned("success", "No changes."), ` The records are as they were at ${flags.to}.`]]);
      else
        session.conclude([
          [
            toned("success", "State rolled back!"),
            ` Run "pravo plan" to compare it with the infrastructure. [txn ${txn}]`,
          ],
        ]);
    });
  }
}
