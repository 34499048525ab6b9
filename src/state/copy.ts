// Copies a whole history from one log to another.
import { ORIGIN } from "../log/chain.ts";
import { FORMAT, type Cover, type Head, type StoredEvent, type Tip } from "../log/log.ts";
import { PravoError } from "../model/diagnostic.ts";
import { explain } from "./errors.ts";
import type { Ledger } from "./ledger.ts";
import { holdsOnlyPlans } from "./only-plans.ts";
import { Run } from "./run.ts";
import { readBack, transcribe } from "./transcribe.ts";

export interface NamedLedger {
  readonly ledger: Ledger;
  readonly name: string;
}

/** Sees the covers before anything is written, and throws to prevent that. */
type Admit = (source: Cover, destination: Cover | undefined) => Promise<void>;

/**
 * Makes `to` a copy of `from`, if it is empty, is an earlier copy or holds only plans. Returns the number of
 * events that it gained.
 */
export async function copyHistory(from: NamedLedger, to: NamedLedger, admit?: Admit): Promise<number> {
  await from.ledger.snapshot().catch(faultOf(from));
  const { cover } = from.ledger;
  if (!cover) throw new PravoError("failure", `there is no history to copy in ${from.name}`);
  return copy(from, cover, to.ledger, admit).catch(faultOf(to));
}

/** Says which of the two states a failure is about. */
function faultOf({ name }: NamedLedger): (error: unknown) => never {
  return (error) => {
    throw explain(error, name);
  };
}

async function copy(from: NamedLedger, cover: Cover, to: Ledger, admit: Admit | undefined): Promise<number> {
  const { reader, projection } = from.ledger;
  const { head } = projection.marks;
  const { keys } = reader;
  const found = await to.log.tip();
  if (found?.head.hash === head.hash) return 0;
  await admit?.(cover, found?.cover);

  async function* eventsAfter(
    start: Head,
    more: readonly StoredEvent[] = [],
  ): AsyncGenerator<readonly StoredEvent[]> {
    try {
      yield* transcribe(reader, start, head.seq, { keys });
    } catch (error) {
      faultOf(from)(error);
    }
    if (more.length > 0) yield more;
  }
  const rewrite = (more: readonly StoredEvent[] = []): Promise<void> =>
    to.log.rewrite({
      cover: more.length > 0 ? { ...cover, format: FORMAT } : cover,
      events: eventsAfter(ORIGIN, more),
      check: (written) => readBack(written, keys, more.at(-1) ?? head),
    });
  const isEarlier = async ({ seq, hash }: Head): Promise<boolean> =>
    seq <= head.seq && (await reader.at(seq).catch(faultOf(from))).entry.hash === hash;

  const gained = await to.log.exclusively(async () => {
    const tip = await to.log.tip();
    if (tip && !(await isEarlier(tip.head))) {
      await requireReplaceable(to, tip, cover);
      await rewrite(to.log.url === undefined ? [] : await padding(from.ledger, to.projection.seq));
      to.cover = undefined;
      return head.seq;
    }
    const start = tip?.head ?? ORIGIN;
    // What was sealed or purged at the source since must not stay readable in the copy.
    if (tip?.cover.edition !== cover.edition) await rewrite();
    else await appendAll(to, eventsAfter(start), start);
    return head.seq - start.seq;
  });
  // Folding the copy leaves it with checkpoints.
  await to.inTurn(() => to.catchUp());
  await to.inTurn(() => to.project());
  return gained;
}

async function requireReplaceable(to: Ledger, tip: Tip, source: Cover): Promise<void> {
  await to.inTurn(() => to.catchUp());
  if (await holdsOnlyPlans(to.log)) return to.requireIdle();
  const why =
    tip.cover.lineage === source.lineage ? "has events that the source lacks" : "holds a different history";
  throw new PravoError("failure", `the destination ${why}`, {
    hint: "Nothing was copied. Name a destination that is empty or holds only plans.",
  });
}

/** In a bucket each place is written once, so a history must reach past the one that it replaces. */
async function padding(from: Ledger, replaced: number): Promise<readonly StoredEvent[]> {
  if (from.projection.seq > replaced) return [];
  const batch = from.newBatch();
  const run = new Run(
    from,
    { kind: "edit", command: "(push over a state that held only plans)" },
    from.newTransactionId(),
  );
  await run.enter(batch);
  while (batch.next <= replaced) batch.add(run.id, { type: "ClaimsRenewed" });
  run.leave(batch, "applied", "took the place of a state that held only plans");
  return batch.stored;
}

async function appendAll(
  to: Ledger,
  pages: AsyncIterable<readonly StoredEvent[]>,
  start: Head,
): Promise<void> {
  let after = start;
  for await (const events of pages) {
    if (!(await to.log.append(events, after)))
      throw new PravoError("failure", "the destination was written to during the copy");
    after = events.at(-1) ?? after;
  }
}
