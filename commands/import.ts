import { parseAddress } from "../src/model/address.ts";
import { operand, PravoCommand } from "./frame/command.ts";
import { lockFlag, lockOptionsOf, newStateFlag, specificationFlags } from "./frame/flags.ts";
import { Session } from "./frame/session.ts";

export class Import extends PravoCommand {
  static override summary = "Record an existing object under a declared address.";
  static override description =
    'To import as part of a reviewed plan, write $import: "ID" in the resource instead.';
  static override args = {
    addr: operand({ required: true, description: "A declared resource that has no record." }),
    id: operand({ required: true, description: "What the provider calls the object." }),
  };
  static override flags = { ...lockFlag, ...newStateFlag, ...specificationFlags };
  static override examples = ["pravo import assets my-bucket"];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Import);
    const [address, lock] = [parseAddress(args.addr), lockOptionsOf(flags)];
    await Session.run(flags, "text", async (root, session) => {
      session.say([`${address}: Importing...`]);
      await root.import(address, args.id, { ...session.signals, ...lock });
      session.settle();
      session.say([`${address}: Import complete. Run "pravo plan" to compare it with the configuration.`]);
    });
  }
}
