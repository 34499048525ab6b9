import { parseAddress } from "../src/model/address.ts";
import { whyDocument, whyLines } from "../src/render/reasons.ts";
import { operand, PravoCommand } from "./frame/command.ts";
import { planOptionsOf, refreshFlag, specificationFlags } from "./frame/flags.ts";
import { Session } from "./frame/session.ts";

export class Why extends PravoCommand {
  static override summary = "Explain what a plan does with a node, and why.";
  static override args = {
    addr: operand({ required: true, multiple: true, description: "A node, or a group of them." }),
  };
  static override flags = { ...refreshFlag, ...specificationFlags };
  static override examples = ["pravo why web", "pravo why web cache --refresh=false"];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Why);
    const addresses = args.addr.map(parseAddress);
    await Session.run(flags, "document", async (root, session) => {
      const explanations = await root.why(addresses, { ...planOptionsOf(flags), ...session.signals });
      session.deliver(flags, {
        lines: explanations.flatMap(whyLines),
        document: explanations.map(whyDocument),
      });
    });
  }
}
