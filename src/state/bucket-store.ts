import { join } from "node:path";
import { BucketLog } from "../log/bucket/bucket-log.ts";
import type { BucketSettings } from "../log/bucket/bucket.ts";
import { digestOf } from "../log/chain.ts";
import { proxyFor } from "../model/proxy.ts";
import { Ledger } from "./ledger.ts";
import { LogStore, type StoreOptions } from "./log-store.ts";
import type { OpenedState } from "./open.ts";
import { Outbox } from "./outbox.ts";
import type { Environment } from "./passphrase.ts";
import type { TransactionId } from "./record.ts";
import type { Transaction, TransactionLabels } from "./store.ts";
import { surroundingsOf, type Surroundings } from "./surroundings.ts";

export interface BucketStateOptions extends Partial<Surroundings>, StoreOptions {
  readonly env: Environment;
  /** Holds the replica and the outcomes that wait for delivery. */
  readonly home: string;
  /** What messages call the state. Equal for settings that name one state. */
  readonly name: string;
  /** What messages call the struct that the settings came from. */
  readonly setting: string;
  readonly onWarning?: ((message: string) => void) | undefined;
}

/** Touches nothing until it is asked something. */
export function openBucketState(settings: BucketSettings, options: BucketStateOptions): OpenedState {
  const { home, name, setting, onWarning, seal, onChange, ...given } = options;
  const { env } = given;
  // Where the settings leave the endpoint open, one name may stand for several states.
  const elsewhere = settings.endpoint ? [] : [env["AWS_ENDPOINT_URL_S3"] ?? env["AWS_ENDPOINT_URL"] ?? ""];
  const folder = Buffer.from(digestOf([name, ...elsewhere].join("\n")), "base64url").toString("hex", 0, 16);
  const replica = join(home, "replicas", folder);
  const attempts = Number(env["AWS_MAX_ATTEMPTS"]) || undefined;
  const log = new BucketLog(settings, {
    env,
    setting,
    replica,
    attempts,
    onWarning,
    proxyFor: (url) => proxyFor(url, env),
  });
  const ledger = new Ledger(log, { ...surroundingsOf(env), ...given }, replica);
  const outbox = new Outbox(ledger, join(home, "outbox", folder), onWarning);
  return new BucketStore(ledger, name, { seal, onChange }, outbox);
}

/** A state whose log may go out of reach while providers are at work. */
class BucketStore extends LogStore {
  readonly #outbox: Outbox;
  #delivery: Promise<void> | undefined;

  constructor(ledger: Ledger, name: string, options: StoreOptions, outbox: Outbox) {
    super(ledger, name, options);
    this.#outbox = outbox;
  }

  override async begin(labels: TransactionLabels, id?: TransactionId): Promise<Transaction> {
    const transaction = await super.begin(labels, id);
    return {
      ...transaction,
      record: (...facts) =>
        this.#outbox
          .guard(transaction.id, facts, () => transaction.record(...facts))
          .catch((error: unknown) => {
            this.#delivery = undefined;
            throw error;
          }),
    };
  }

  protected override deliver(): Promise<void> {
    return (this.#delivery ??= this.explained(() => this.#outbox.deliver()).catch((error: unknown) => {
      this.#delivery = undefined;
      throw error;
    }));
  }
}
