import { Flags, type Interfaces } from "@oclif/core";
import { parseAddress } from "../../src/model/address.ts";
import type { RefreshMode } from "../../src/model/change.ts";
import { PravoError } from "../../src/model/diagnostic.ts";
import { millisecondsIn } from "../../src/model/duration.ts";
import type { PlanOptions } from "../../src/engine/options.ts";

/** Each use of a repeatable flag takes one value, and leaves the next word alone. */
export const repeatable = { multiple: true, multipleNonGreedy: true } as const;

const helpGroup = "specification";

/** For every command that evaluates the specification, if only to find the state. */
export const specificationFlags = {
  tag: Flags.string({
    ...repeatable,
    char: "t",
    helpValue: "KEY=VALUE",
    summary: "Fill @tag(KEY), or with no value turn on @if(KEY).",
    helpGroup,
  }),
  "inject-vars": Flags.boolean({ char: "T", summary: "Fill @tag(KEY,var=VAR) from the system.", helpGroup }),
  env: Flags.string({ helpValue: "NAME", summary: "Select a row of $environments.", helpGroup }),
};

export const stateFlags = {
  state: Flags.string({
    helpValue: "DIR",
    summary: "Use this state, whatever the specification says.",
    helpGroup,
  }),
  ...specificationFlags,
};

export const atFlag = {
  at: Flags.string({ helpValue: "REV", summary: "Answer as of this point in history." }),
};

export const lockFlag = {
  "lock-timeout": Flags.string({
    helpValue: "DURATION",
    summary: "Wait this long for another run's claims, such as 30s or 5m.",
  }),
};

export const approvalFlags = {
  "auto-approve": Flags.boolean({ summary: "Do not ask for approval." }),
  ...lockFlag,
};

export const refreshFlag = {
  refresh: Flags.option({
    options: ["age", "expired", "all", "false"] satisfies RefreshMode[],
    helpValue: "MODE",
    summary:
      "What to read: age (due records that the plan needs; the default), expired (all due records), all (also without a value) or false.",
  })(),
};

export const parallelismFlag = {
  parallelism: Flags.string({
    helpValue: "N",
    summary: "Work on this many nodes at once, 1 to 256. The default is 10.",
  }),
};

export const newStateFlag = {
  "new-state": Flags.boolean({
    summary: "Use this state, though the root is known to have another with records.",
  }),
};

/** What every plan takes. */
export const scopeFlags = {
  target: Flags.string({
    ...repeatable,
    helpValue: "ADDR",
    summary: "Limit the plan to this and what it needs.",
  }),
  policy: Flags.string({
    ...repeatable,
    helpValue: "FILE",
    summary: "Refuse a plan that does not satisfy this CUE file.",
  }),
  "assume-absent": Flags.string({
    ...repeatable,
    helpValue: "ADDR",
    summary: "Take it that this resource's create, which is in doubt, made nothing.",
  }),
  ...newStateFlag,
  ...parallelismFlag,
};

/** What a plan towards a specification takes. */
export const planningFlags = {
  ...refreshFlag,
  full: Flags.boolean({ summary: "Plan every resource, also the unchanged." }),
  replace: Flags.string({ ...repeatable, helpValue: "ADDR", summary: "Replace this resource." }),
  ...scopeFlags,
  "include-skipped": Flags.boolean({ summary: "List the resources that were skipped." }),
};

export const redoFlag = {
  redo: Flags.string({
    ...repeatable,
    helpValue: "ADDR",
    summary: "Let a run with no prompt bring back this resource's rolled-back configuration.",
  }),
};

export const goalFlags = {
  destroy: Flags.boolean({ summary: "Destroy everything that is recorded." }),
  "refresh-only": Flags.boolean({ summary: "Read everything and change no object." }),
};

export type PlanningFlags = Partial<
  Interfaces.InferredFlags<typeof planningFlags & typeof goalFlags & typeof redoFlag>
>;

export function planOptionsOf(flags: PlanningFlags): PlanOptions {
  if (flags.destroy && flags["refresh-only"]) {
    throw new PravoError("failure", "--destroy cannot be used with --refresh-only");
  }
  return {
    goal: flags.destroy ? "destroy" : flags["refresh-only"] ? "refresh" : "apply",
    refresh: flags.refresh,
    full: flags.full,
    replace: flags.replace?.map(parseAddress),
    targets: flags.target?.map(parseAddress),
    assumeAbsent: flags["assume-absent"]?.map(parseAddress),
    redo: flags.redo?.map(parseAddress),
    parallelism:
      flags.parallelism === undefined ? undefined : wholeNumber("parallelism", flags.parallelism, 256),
  };
}

export function wholeNumber(flag: string, text: string, most = Infinity, least = 1): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  const range = most === Infinity ? `of at least ${least}` : `from ${least} to ${most}`;
  throw new PravoError("failure", `--${flag} takes a whole number ${range}, not ${JSON.stringify(text)}`);
}

export function lockOptionsOf({ "lock-timeout": text = "0" }: { "lock-timeout"?: string }): {
  lockTimeoutMs: number;
} {
  let lockTimeoutMs = 0;
  const rest = text.replace(/(\d+(?:\.\d+)?)(ms|[smhd])/gy, (_, count: string, unit: string) => {
    lockTimeoutMs += millisecondsIn(Number(count), unit);
    return "";
  });
  if (text === "0" || (text !== "" && rest === "")) return { lockTimeoutMs };
  throw new PravoError(
    "failure",
    `--lock-timeout takes a duration such as 30s or 1m30s, not ${JSON.stringify(text)}`,
  );
}

export function formatOf<Format>({
  json,
  format,
}: {
  json?: boolean;
  format?: Format;
}): Format | "text" | "json" {
  if (json && format) throw new PravoError("failure", "--json cannot be used with --format");
  return json ? "json" : (format ?? "text");
}

/** Room for a verdict, and for saying what was left out. */
const SHORTEST_COMMENT = 1000;

export const maxLengthFlag = {
  "max-length": Flags.string({
    helpValue: "N",
    summary: "Shorten markdown to N characters, keeping destructions first. GitHub takes 65536.",
  }),
};

export function maxLengthOf(flags: { format?: string; "max-length"?: string }): number | undefined {
  const { format, "max-length": text } = flags;
  if (text === undefined) return undefined;
  if (format !== "markdown") throw new PravoError("failure", "--max-length needs --format markdown");
  return wholeNumber("max-length", text, Infinity, SHORTEST_COMMENT);
}
