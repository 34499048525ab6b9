import { Flags } from "@oclif/core";
import { parseAddress, topLevel } from "../../src/model/address.ts";
import { counted } from "../../src/model/text.ts";
import { toned, warningLine } from "../../src/render/text.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { stateFlags } from "../frame/flags.ts";
import { withMaintenance } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";

export class StateSeal extends PravoCommand {
  static override summary = "Encrypt every value in the state, past ones too.";
  static override description =
    "The key is the passphrase in PRAVO_STATE_KEY, or what PRAVO_STATE_KEY_COMMAND prints. Addresses, types, edges, times and actors stay readable.";
  static override flags = stateFlags;
  static override examples = ["PRAVO_STATE_KEY_COMMAND='pass show pravo' pravo state seal"];

  async run(): Promise<void> {
    const { flags } = await this.parse(StateSeal);
    await withMaintenance(flags, (store, labels) => store.seal(labels));
    stdout.answer(flags, {
      lines: [
        [
          toned("success", "Sealed."),
          " Every command now needs the key, and without it the values are lost.",
        ],
      ],
      document: { sealed: true },
    });
  }
}

export class StateRekey extends PravoCommand {
  static override summary = "Change the key of a sealed state.";
  static override description =
    "The new key is the passphrase in PRAVO_STATE_NEW_KEY, or what PRAVO_STATE_NEW_KEY_COMMAND prints.";
  static override flags = stateFlags;
  static override examples = ['PRAVO_STATE_KEY="$old" PRAVO_STATE_NEW_KEY="$new" pravo state rekey'];

  async run(): Promise<void> {
    const { flags } = await this.parse(StateRekey);
    await withMaintenance(flags, (store, labels) => store.rekey(labels));
    stdout.answer(flags, {
      lines: [[toned("success", "Rekeyed."), " Only the new key opens the state now."]],
      document: { rekeyed: true },
    });
  }
}

export class StatePurge extends PravoCommand {
  static override summary = "Erase old values for good.";
  static override description =
    "Erases the former values of a resource from the log, its readers' records, plans and checkpoints. The history still verifies, and shows (purged) in their place.";
  static override args = {
    addr: operand({
      description: "The resource. Without one, all that was recorded in clear and is sensitive now.",
    }),
  };
  static override flags = {
    before: Flags.string({
      required: true,
      helpValue: "REV",
      summary: "Erase the values from before this point.",
    }),
    ...stateFlags,
  };
  static override examples = [
    { description: "After rotating a password", command: "pravo state purge db_password --before head" },
    { description: "After marking a value as sensitive", command: "pravo state purge --before head" },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(StatePurge);
    const address = args.addr === undefined ? topLevel : parseAddress(args.addr);
    const { payloads, warnings } = await withMaintenance(flags, async (store, labels) =>
      store.purge(address, await store.resolve(flags.before), labels),
    );
    stdout.answer(flags, {
      lines: [
        `Purged ${counted(payloads, "payload")} that held ${address === topLevel ? "sensitive values in clear" : `values of ${address}`}.`,
        ...warnings.map(warningLine),
      ],
      document: { addr: address || undefined, payloads, warnings },
    });
  }
}
