import { Flags } from "@oclif/core";
import { parseAddress, type Address } from "../../src/model/address.ts";
import { PravoError } from "../../src/model/diagnostic.ts";
import { recordHint } from "../../src/model/suggestion.ts";
import type { TransactionKind } from "../../src/model/transaction.ts";
import { transactionLines } from "../../src/render/history.ts";
import { narrowed, recordDiff, recordPairs, type Comparison } from "../../src/render/state-diff.ts";
import { hintLine, paragraphs, warningLine, type Line } from "../../src/render/text.ts";
import type { Secrecy } from "../../src/render/mask.ts";
import type { History, Move, TransactionRecord } from "../../src/state/history.ts";
import type { OpenedState } from "../../src/state/open.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { repeatable, stateFlags, wholeNumber } from "../frame/flags.ts";
import { secrecyOf, withHistory } from "../frame/root.ts";
import { stderr, stdout } from "../frame/terminal.ts";

const KINDS: TransactionKind[] = [
  "plan",
  "refresh",
  "apply",
  "destroy",
  "import",
  "edit",
  "rollback",
  "revert",
];

export class StateLog extends PravoCommand {
  static override summary = "List the transactions, newest first.";
  static override args = {
    addr: operand({
      description: "Only those that changed this node or group, under any address it has had.",
    }),
  };
  static override flags = {
    limit: Flags.string({ helpValue: "N", summary: "At most this many." }),
    since: Flags.string({ helpValue: "REV", summary: "Only those after this point." }),
    until: Flags.string({ helpValue: "REV", summary: "Only those that had begun by this point." }),
    kind: Flags.option({
      ...repeatable,
      options: KINDS,
      delimiter: ",",
      helpValue: "KIND",
      summary: `Only these kinds: ${KINDS.join(", ")}.`,
    })(),
    patch: Flags.boolean({ summary: "Show how the attributes changed." }),
    ...stateFlags,
  };
  static override examples = [
    "pravo state log --kind apply --limit 5",
    { description: "The life of one resource", command: "pravo state log web --patch" },
    { description: "What ran before an alert", command: "pravo state log --since 07:00 --until 07:40" },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(StateLog);
    const address = args.addr === undefined ? undefined : parseAddress(args.addr);
    const limit = flags.limit === undefined ? undefined : wholeNumber("limit", flags.limit);
    const entries = await withHistory(flags, async (history) => {
      const since = flags.since === undefined ? undefined : await history.resolveSince(flags.since);
      const begunBy = flags.until === undefined ? undefined : await history.resolveSince(flags.until);
      const moves = flags.patch ? await history.moves() : [];
      const found: { transaction: TransactionRecord; effect?: Comparison; errors: string[] }[] = [];
      for (const transaction of await history.transactions({
        address,
        limit,
        since,
        begunBy,
        kinds: flags.kind,
      })) {
        const patched = flags.patch && transaction.changes.length > 0;
        const effect = patched ? await effectOf(history, transaction, moves) : undefined;
        found.push({ transaction, effect, errors: await errorsOf(history, transaction) });
      }
      if (address !== undefined && found.length === 0) await refuseUnknown(history, address);
      return found;
    });
    const secrecy = secrecyOf(flags);
    if (flags.json) {
      const { transactionDocument } = await import("../../src/state/documents.ts");
      const { statePatch } = await import("../../src/render/state-patch.ts");
      stdout.json(
        entries.map(({ transaction, effect, errors }) => ({
          ...transactionDocument(transaction),
          errors: errors.length > 0 ? errors : undefined,
          patch: effect && statePatch(effect, secrecy),
        })),
      );
    } else if (entries.length === 0) stderr.print(["No transactions.", ...(await clockHint(flags.until))]);
    else {
      const { surroundingsOf } = await import("../../src/state/surroundings.ts");
      const reader = surroundingsOf(process.env);
      const blocks = entries.map(({ transaction, effect, errors }) =>
        paragraphs([
          transactionLines(transaction, errors, reader),
          ...(effect ? patches(effect, secrecy) : []),
        ]),
      );
      stdout.print(flags.patch ? paragraphs(blocks) : blocks.flat());
    }
  }
}

/** A mistyped address must not pass for a resource that nothing has changed. */
async function refuseUnknown(history: OpenedState, address: Address): Promise<void> {
  if ((await history.transactions({ address, limit: 1 })).length > 0) return;
  throw new PravoError("failure", `${address} matches no node that was ever recorded`, {
    hint: recordHint(address, (await history.current()).records.keys()),
  });
}

async function clockHint(until = ""): Promise<Line[]> {
  const { isTimeOfDay } = await import("../../src/state/resolve.ts");
  return isTimeOfDay(until) ? [hintLine(`${until} is yesterday's if it is still to come today.`)] : [];
}

/** What the providers said of the calls that are listed as failed. */
async function errorsOf(
  history: History,
  { id, changes, first, last }: TransactionRecord,
): Promise<string[]> {
  const failed = new Set<unknown>(
    changes.flatMap(({ action, address }) => (action === "failed" ? address : [])),
  );
  const errors: string[] = [];
  if (failed.size === 0) return errors;
  for await (const { txn, type, addr, message } of history.events({ from: first, to: last })) {
    if (txn === id && type === "CallFailed" && failed.has(addr) && typeof message === "string")
      errors.push(message);
  }
  return errors;
}

/** The records that a transaction changed. Undefined where a repair has left a gap, which must not hide the rest. */
async function effectOf(
  history: History,
  { id, changes, first, last }: TransactionRecord,
  moves: readonly Move[],
): Promise<Comparison | undefined> {
  const { movedBetween } = await import("../../src/state/moved.ts");
  const touched = new Set(changes.flatMap(({ address, from }) => [address, from]));
  const isTouched = (address: Address): boolean => touched.has(address);
  try {
    const [before, after] = [await history.stateAt(first - 1), await history.stateAt(last)];
    const origins = movedBetween(before, after, moves);
    return { before: narrowed(before, isTouched), after: narrowed(after, isTouched), origins };
  } catch (error) {
    if (!(error instanceof PravoError) || error.kind !== "failure") throw error;
    stderr.print([warningLine(`${id} has no patch: ${error.message}`)]);
    return undefined;
  }
}

function patches(effect: Comparison, secrecy: Secrecy): Line[][] {
  return recordPairs(effect).map(({ old, fresh }) =>
    recordDiff(old, fresh, { ...secrecy, onlyChanges: true }),
  );
}
