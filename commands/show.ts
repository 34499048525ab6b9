import { existsSync } from "node:fs";
import { Flags } from "@oclif/core";
import type { ShownPlan } from "../src/engine/operations/saved-plan.ts";
import type { Root } from "../src/index.ts";
import type { PlanReport } from "../src/model/change.ts";
import { PravoError } from "../src/model/diagnostic.ts";
import { unlessEmpty } from "../src/model/json.ts";
import { destinationLine } from "../src/render/going-back.ts";
import { planMarkdown } from "../src/render/markdown.ts";
import { planDocument } from "../src/render/plan-document.ts";
import { planLines } from "../src/render/plan.ts";
import { oneLine, paragraphs, warningLine } from "../src/render/text.ts";
import { formatTime } from "../src/render/time.ts";
import { tofuPlanDocument } from "../src/render/tofu-plan.ts";
import type { State } from "../src/state/store.ts";
import { operand, PravoCommand } from "./frame/command.ts";
import { formatOf, maxLengthFlag, maxLengthOf, planningFlags, stateFlags } from "./frame/flags.ts";
import { secrecyOf, stateAt, withRoot } from "./frame/root.ts";
import { stderr, stdout } from "./frame/terminal.ts";

interface Shown extends Partial<ShownPlan> {
  readonly plan: PlanReport;
  /** Of an apply that planned again for what was deferred. */
  readonly laterRounds?: readonly PlanReport[];
  /** For the format of OpenTofu, which lists unchanged resources too. */
  readonly state?: State;
}

export class Show extends PravoCommand {
  static override summary = "Print a saved plan, or the plan of a past transaction.";
  static override args = {
    plan: operand({ required: true, description: "A file from plan --out, or a transaction id." }),
  };
  static override flags = {
    format: Flags.option({
      options: ["text", "markdown", "tofu"] as const,
      helpValue: "FORMAT",
      summary:
        "Print as text, as markdown for a pull request, or as tofu: the JSON that OpenTofu's tools read.",
    })(),
    ...maxLengthFlag,
    "include-skipped": planningFlags["include-skipped"],
    ...stateFlags,
  };
  static override examples = [
    "pravo show release.plan",
    { description: "By the end of its id in state log", command: "pravo show 0a1b2c" },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Show);
    const [format, maxLength] = [formatOf(flags), maxLengthOf(flags)];
    const options = { ...secrecyOf(flags), includeSkipped: flags["include-skipped"] };
    const {
      plan,
      laterRounds = [],
      stale = [],
      goesBack,
      state,
    } = await withRoot<Shown>(flags, async (root) => {
      const isFile = existsSync(args.plan);
      const shown = await (isFile ? root.showSaved(args.plan) : pastPlan(root, args.plan));
      if (format !== "tofu") return shown;
      return { ...shown, state: await stateAt(await root.state("read"), isFile ? undefined : args.plan) };
    });
    const warnings = stale.map((reason) => warningLine(`this plan can no longer be applied: ${reason}`));
    const rounds = [plan, ...laterRounds];
    if (state) {
      stderr.print(warnings);
      stdout.json(tofuPlanDocument(plan, laterRounds, state, options));
    } else if (format === "json") {
      stdout.json({
        planfile: args.plan,
        stale: stale.length > 0 ? { reasons: stale } : null,
        plan: planDocument(plan, options),
        later_rounds: unlessEmpty(laterRounds.map((round) => planDocument(round, options))),
      });
    } else if (format === "markdown") {
      stderr.print(warnings);
      stdout.text(planMarkdown(rounds, { ...options, maxLength }));
    } else {
      const origin = `Saved plan created ${formatTime(plan.created)} by "${oneLine(plan.command)}"`;
      const heading = [origin, ...(goesBack ? [destinationLine(goesBack.kind, goesBack.change)] : [])];
      stdout.print(paragraphs([warnings, heading, ...rounds.map((round) => planLines(round, options))]));
    }
  }
}

async function pastPlan(root: Root, name: string): Promise<Shown> {
  const history = await root.state("read");
  const transaction = await history.transaction(name);
  if (!transaction) {
    throw new PravoError("failure", `${name} is neither a file nor a transaction`, {
      hint: '"pravo state log" lists the transactions.',
    });
  }
  const [plan, ...laterRounds] = await history.plans(transaction.id);
  if (plan) return { plan, laterRounds };
  throw new PravoError("failure", `the ${transaction.kind} ${transaction.id} made no plan`, {
    hint: '"pravo state log --patch" shows what each transaction changed.',
  });
}
