import type { Address } from "../model/address.ts";
import { canonicalText } from "../model/value.ts";
import type { Rehash } from "./evolve.ts";
import type { ResourceRecord } from "./record.ts";

export type Hash = (text: string) => bigint;

let loading: Promise<Hash> | undefined;

export function loadHash(): Promise<Hash> {
  return (loading ??= import("xxhash-wasm").then(async ({ default: load }) => {
    const xxhash = await load();
    return (text) => xxhash.h64(text);
  }));
}

export function hex(hash: bigint): string {
  return hash.toString(16).padStart(16, "0");
}

/** A hash of the addresses and attributes of managed resources. It is a sum, so one change costs one hash. */
export class Fingerprint {
  readonly #hash: Hash;
  readonly #rehash: Rehash;
  readonly #terms = new Map<Address, bigint>();
  #sum = 0n;

  constructor(hash: Hash, rehash: Rehash) {
    this.#hash = hash;
    this.#rehash = rehash;
  }

  get resources(): number {
    return this.#terms.size;
  }

  get text(): string {
    return this.#rehash(hex(this.#hash(hex(BigInt.asUintN(64, this.#sum)))));
  }

  set(address: Address, record: ResourceRecord | undefined): void {
    this.#sum -= this.#terms.get(address) ?? 0n;
    this.#terms.delete(address);
    if (record?.mode !== "managed") return;
    // Two purged objects are not known to be equal.
    const contents = record.object.purged ? `@${record.seq}` : canonicalText(record.object.attributes);
    const term = this.#hash(`${address}\n${contents}`);
    this.#terms.set(address, term);
    this.#sum += term;
  }
}
