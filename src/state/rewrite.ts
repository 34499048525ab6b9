import { ORIGIN } from "../log/chain.ts";
import { FORMAT, type PayloadRef, type StoredEvent } from "../log/log.ts";
import { Keys } from "../log/seal.ts";
import type { Address } from "../model/address.ts";
import { PravoError } from "../model/diagnostic.ts";
import { evolve } from "./evolve.ts";
import { recoveryText, resourceText } from "./file-texts.ts";
import type { Body } from "./format.ts";
import type { Ledger } from "./ledger.ts";
import { readPassphrase } from "./passphrase.ts";
import type { Projection } from "./projection.ts";
import { Reader } from "./reader.ts";
import type { Run } from "./run.ts";
import { readBack, refKey, transcribe } from "./transcribe.ts";

/** A new edition of the log. Its chain is the old one, with one transaction more. */
export interface Edition {
  readonly event: Body;
  readonly summary: string;
  readonly sealing?: { readonly keys: Keys; readonly keyring: string };
  readonly erased?: readonly PayloadRef[];
}

/** Deleting from a store does not erase, so the log is written anew, checked, and put in the old one's place. */
export async function rewrite(
  ledger: Ledger,
  run: Run,
  prepare: () => Promise<Edition> | Edition,
): Promise<void> {
  const { log } = ledger;
  await ledger.watchHolders();
  ledger.requireCover();
  const swap = async (): Promise<void> => {
    await ledger.catchUp();
    ledger.requireIdle();
    const { event, summary, sealing, erased = [] } = await prepare();
    const { reader, projection } = ledger;
    const cover = ledger.requireCover();
    const keys = sealing?.keys ?? reader.keys;
    const batch = ledger.newBatch(new Reader(log, keys));
    await run.enter(batch);
    batch.add(run.id, event);
    run.leave(batch, "applied", summary);
    const expected = projection.copy();
    for (const added of batch.events) evolve(expected, added, batch.reader.rehash);

    async function* events(): AsyncGenerator<readonly StoredEvent[]> {
      yield* transcribe(reader, ORIGIN, projection.seq, { keys, erased: new Set(erased.map(refKey)) });
      yield batch.stored;
    }
    await log.rewrite({
      cover: {
        ...cover,
        format: FORMAT,
        edition: cover.edition + 1,
        keyring: sealing?.keyring ?? cover.keyring,
      },
      events: events(),
      check: async (written) => {
        const replayed = await readBack(written, keys, expected.marks.head);
        const isAlike = recoveryText(replayed, undefined) === recoveryText(expected, undefined);
        if (!isAlike || differingRecords(replayed, expected).length > 0)
          throw new Error("a rewrite would change the current state");
      },
    });
    await ledger.catchUp();
    if (log.url === undefined)
      await ledger.files.rebuild(cover.edition + 1, ledger.reader, ledger.projection);
  };
  await ledger.inTurn(() => log.exclusively(swap));
}

export function differingRecords(a: Projection, b: Projection): Address[] {
  const text = (projection: Projection, address: Address): string | undefined => {
    const record = projection.records.get(address);
    return record && resourceText(projection, record, undefined);
  };
  return [...new Set([...a.records.keys(), ...b.records.keys()])].filter(
    (address) => text(a, address) !== text(b, address),
  );
}

function noKey(variable: string): PravoError {
  return new PravoError("failure", "no key is set to seal the state with", {
    hint: `Set ${variable} or ${variable}_COMMAND.`,
  });
}

export async function seal(ledger: Ledger, run: Run): Promise<void> {
  const passphrase = await ledger.surroundings.passphrase();
  if (passphrase === undefined) throw noKey("PRAVO_STATE_KEY");
  await rewrite(ledger, run, async () => {
    if (ledger.reader.keys)
      throw new PravoError("failure", "the state is sealed already", {
        hint: '"pravo state rekey" changes its key.',
      });
    const keys = Keys.generate(ledger.random);
    const sealing = { keys, keyring: await ledger.wrap(keys, passphrase) };
    return { event: { type: "StateSealed" }, summary: "sealed the state", sealing };
  });
}

/** The data key changes too, so the old passphrase and an old copy of the state open nothing written later. */
export async function rekey(ledger: Ledger, run: Run): Promise<void> {
  const passphrase = await readPassphrase(ledger.surroundings.env, "PRAVO_STATE_NEW_KEY");
  if (passphrase === undefined) throw noKey("PRAVO_STATE_NEW_KEY");
  await rewrite(ledger, run, async () => {
    if (!ledger.reader.keys)
      throw new PravoError("failure", "the state is not sealed", { hint: 'Run "pravo state seal".' });
    const keys = Keys.generate(ledger.random, ledger.reader.keys);
    const sealing = { keys, keyring: await ledger.wrap(keys, passphrase) };
    return { event: { type: "KeyChanged" }, summary: "changed the key", sealing };
  });
}
