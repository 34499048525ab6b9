// The parts of the estate that have left the sources of the last complete apply.
import type { Address } from "../model/address.ts";
import type { Undone } from "../model/change.ts";
import { unlessRefused } from "../model/diagnostic.ts";
import type { Sources } from "../model/sources.ts";
import type { Point } from "./history.ts";
import { applies } from "./queries.ts";
import type { Logged } from "./reader.ts";
import { haveSameFiles, readSources } from "./stored-sources.ts";
import { ownerOf, readTransaction, type Past } from "./transactions.ts";
import { undoneOf, Versions, type Author } from "./versions.ts";

/** A rollback, a revert or an apply of a part, with the resources that it was the last to change. */
export interface Departure {
  readonly by: Undone;
  readonly addresses: readonly Address[];
  /** The files that say what it made of them, if any do and the log has them. */
  readonly sources?: Sources | undefined;
}

const CHANGES = new Set(["create", "update", "replace", "delete", "import", "forget"]);

/** Newest first. What crossed the last complete apply, between its plan and its end, counts too. */
export async function departures(past: Past): Promise<Departure[]> {
  const versions = new Versions(past);
  const found: Departure[] = [];
  const [seen, accounted] = [new Set<Author>(), new Set<Address>()];
  let basis: Point | undefined;
  let whole: Sources | undefined;
  for await (const apply of applies(past)) {
    const { header } = apply;
    const author = await versions.authorOf(header);
    if (basis !== undefined && author.last <= basis) break;
    if (seen.has(author)) continue;
    seen.add(author);
    const { changes, status } = await readTransaction(past, await ownerOf(past, header));
    const changed = changes.filter(({ mode, action }) => mode === "managed" && CHANGES.has(action));
    const addresses = [...new Set(changed.map(({ address }) => address))].filter(
      (each) => !accounted.has(each),
    );
    for (const address of addresses) accounted.add(address);
    if (basis === undefined && author.role === "apply" && !header.partial && status === "applied") {
      basis = header.basis ?? header.seq;
      if (found.some(({ by }) => by.kind !== "apply")) whole = await sourcesOf(past, apply);
    } else if (author.role !== "record" && addresses.length > 0)
      found.push({
        by: undoneOf(author),
        addresses: addresses.sort(),
        sources: await sourcesOf(past, apply),
      });
  }
  // A rollback to the same files went back to other inputs, so those files do not say its result.
  return found.map(({ sources, ...each }) =>
    each.by.kind !== "apply" && sources && whole && haveSameFiles(sources, whole)
      ? each
      : { ...each, sources },
  );
}

async function sourcesOf({ reader }: Past, apply: Logged<"ApplyBegun">): Promise<Sources | undefined> {
  return apply.header.sources ? unlessRefused(readSources(reader, apply)) : undefined;
}
