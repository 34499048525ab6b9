import { ORIGIN } from "../log/chain.ts";
import type { Cover, Head, StoredEvent } from "../log/log.ts";
import { PravoError } from "../model/diagnostic.ts";
import { explain } from "./errors.ts";
import type { Ledger } from "./ledger.ts";
import { readBack, transcribe } from "./transcribe.ts";

/** Makes `to` a copy of `from`, if it is empty or an earlier copy. Returns the number of events that it gained. */
export async function copyHistory(
  from: Ledger,
  to: Ledger,
  nameOf: (ledger: Ledger) => string,
): Promise<number> {
  const faultOf =
    (ledger: Ledger) =>
    (error: unknown): never => {
      throw explain(error, nameOf(ledger));
    };
  await from.snapshot().catch(faultOf(from));
  const { cover } = from;
  if (!cover) throw new PravoError("failure", `there is no history to copy in ${nameOf(from)}`);
  return copy(from, cover, to, faultOf(from)).catch(faultOf(to));
}

/** `blameSource` says which of the two states a failure is about. */
async function copy(
  from: Ledger,
  cover: Cover,
  to: Ledger,
  blameSource: (error: unknown) => never,
): Promise<number> {
  const { reader, projection } = from;
  const { head } = projection.marks;
  if ((await to.log.tip())?.head.hash === head.hash) return 0;

  const { keys } = reader;
  async function* eventsAfter(start: Head): AsyncGenerator<StoredEvent[]> {
    try {
      yield* transcribe(reader, start, head.seq, { keys });
    } catch (error) {
      blameSource(error);
    }
  }
  const gained = await to.log.exclusively(async () => {
    const tip = await to.log.tip();
    const start = tip?.head ?? ORIGIN;
    if (
      tip &&
      (start.seq > head.seq || (await reader.at(start.seq).catch(blameSource)).entry.hash !== start.hash)
    ) {
      const why =
        tip.cover.lineage === cover.lineage
          ? "has events that the source lacks"
          : "holds a different history";
      throw new PravoError("failure", `the destination ${why}`, {
        hint: "Nothing was copied. Name an empty destination.",
      });
    }
    // What was sealed or purged at the source since must not stay readable in the copy.
    if (tip?.cover.edition !== cover.edition) {
      const events = eventsAfter(ORIGIN);
      await to.log.rewrite({
        cover,
        events,
        check: (written) => readBack(written, keys, head),
      });
      return head.seq - start.seq;
    }
    let after = start;
    for await (const events of eventsAfter(start)) {
      if (!(await to.log.append(events, after)))
        throw new PravoError("failure", "the destination was written to during the copy");
      after = events.at(-1) ?? after;
    }
    return head.seq - start.seq;
  });
  // Folding the copy leaves it with checkpoints.
  await to.inTurn(() => to.catchUp());
  await to.inTurn(() => to.project());
  return gained;
}
