import { resolve } from "node:path";
import { LevelLog } from "../log/level/level-log.ts";
import type { Log } from "../log/log.ts";
import type { History, Maintenance } from "./history.ts";
import { Ledger } from "./ledger.ts";
import { LogStore, type StoreOptions } from "./log-store.ts";
import type { Environment } from "./passphrase.ts";
import type { Provenance } from "./provenance.ts";
import type { StateStore } from "./store.ts";
import { surroundingsOf, type Surroundings } from "./surroundings.ts";

export type OpenedState = StateStore & History & Maintenance & Provenance;

export interface StateOptions extends Partial<Surroundings>, StoreOptions {
  readonly env: Environment;
  /** The clock of the local log. */
  readonly now?: () => number;
  /** Takes the place of the local log. The JSON projection still goes to `path`. */
  readonly log?: Log;
  /** What messages call the state, if not by its path. */
  readonly name?: string;
}

/** Touches nothing until it is asked something. */
export async function openState(
  location: { readonly path: string },
  options: StateOptions,
): Promise<OpenedState> {
  const { now, log, name, seal, onChange, ...given } = options;
  const path = resolve(location.path);
  const ledger = new Ledger(
    log ?? new LevelLog(path, { now }),
    { ...surroundingsOf(options.env), ...given },
    path,
  );
  return new LogStore(ledger, name ?? path, { seal, onChange });
}
