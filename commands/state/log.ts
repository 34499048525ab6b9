import { Flags } from "@oclif/core";
import { parseAddress } from "../../src/model/address.ts";
import { PravoError } from "../../src/model/diagnostic.ts";
import { addressHint } from "../../src/model/suggestion.ts";
import { transactionLines } from "../../src/render/history.ts";
import { narrowed, recordDiff, type Contents } from "../../src/render/state-diff.ts";
import { hintLine, paragraphs, warningLine, type Line } from "../../src/render/text.ts";
import type { Secrecy } from "../../src/render/mask.ts";
import type { History, TransactionRecord } from "../../src/state/history.ts";
import type { TransactionKind } from "../../src/state/store.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { repeatable, stateFlags, wholeNumber } from "../frame/flags.ts";
import { secrecyOf, withHistory } from "../frame/root.ts";
import { stderr, stdout } from "../frame/terminal.ts";

const KINDS: TransactionKind[] = ["plan", "refresh", "apply", "destroy", "import", "edit", "rollback"];

/** The records that a transaction changed, as they were before and after it. */
interface Effect {
  readonly before: Contents;
  readonly after: Contents;
}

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
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(StateLog);
    const address = args.addr === undefined ? undefined : parseAddress(args.addr);
    const limit = flags.limit === undefined ? undefined : wholeNumber("limit", flags.limit);
    const { entries, hint } = await withHistory(flags, async (history) => {
      const since = flags.since === undefined ? undefined : await history.resolveSince(flags.since);
      const found: { transaction: TransactionRecord; effect?: Effect; errors: string[] }[] = [];
      for (const transaction of await history.transactions({ address, limit, since, kinds: flags.kind })) {
        const patched = flags.patch && transaction.changes.length > 0;
        const effect = patched ? await effectOf(history, transaction) : undefined;
        found.push({ transaction, effect, errors: await errorsOf(history, transaction) });
      }
      const mayBeMistyped = address !== undefined && found.length === 0;
      return {
        entries: found,
        hint: mayBeMistyped && addressHint(address, (await history.current()).records.keys()),
      };
    });
    const secrecy = secrecyOf(flags);
    if (flags.json) {
      const { transactionDocument } = await import("../../src/state/documents.ts");
      const { statePatch } = await import("../../src/render/state-patch.ts");
      stdout.json(
        entries.map(({ transaction, effect, errors }) => ({
          ...transactionDocument(transaction),
          errors: errors.length > 0 ? errors : undefined,
          patch: effect && statePatch(effect.before, effect.after, secrecy),
        })),
      );
    } else if (entries.length === 0) stderr.print(["No transactions.", ...(hint ? [hintLine(hint)] : [])]);
    else {
      const blocks = entries.map(({ transaction, effect, errors }) =>
        paragraphs([
          transactionLines(transaction, errors),
          ...(effect ? patches(transaction, effect, secrecy) : []),
        ]),
      );
      stdout.print(flags.patch ? paragraphs(blocks) : blocks.flat());
    }
  }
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

/** Undefined where a repair has left a gap, which must not hide the rest of the log. */
async function effectOf(
  history: History,
  { id, changes, first, last }: TransactionRecord,
): Promise<Effect | undefined> {
  const touched = new Set(changes.flatMap(({ address, from }) => [address, from]));
  const at = async (point: number): Promise<Contents> =>
    narrowed(await history.stateAt(point), (address) => touched.has(address));
  try {
    return { before: await at(first - 1), after: await at(last) };
  } catch (error) {
    if (!(error instanceof PravoError) || error.kind !== "failure") throw error;
    stderr.print([warningLine(`${id} has no patch: ${error.message}`)]);
    return undefined;
  }
}

function patches({ changes }: TransactionRecord, { before, after }: Effect, secrecy: Secrecy): Line[][] {
  const origins = new Map(
    changes.flatMap(({ address, from }) => (from === undefined ? [] : [[address, from] as const])),
  );
  const left = new Set(origins.values());
  return [...new Set(changes.map(({ address }) => address))].map((address) => {
    const old =
      origins.has(address) || !left.has(address)
        ? before.records.get(origins.get(address) ?? address)
        : undefined;
    return recordDiff(old, after.records.get(address), { ...secrecy, onlyChanges: true });
  });
}
