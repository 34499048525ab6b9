import { checkpointFileName, checkpointsAmong } from "../checkpoint-files.ts";
import type { CheckpointName } from "../log.ts";
import type { Bucket } from "./bucket.ts";
import { checkpointsOf, padded } from "./layout.ts";
import type { Replica } from "./replica.ts";

/** So few events are folded sooner than a checkpoint is fetched. */
const NEAR = 100;
const LATEST = "latest";
const SEQ_LINE_BYTES = 13;

/**
 * The checkpoints of one edition. Every machine keeps those that it passes, and only looks in the bucket when
 * it is far behind. An empty file in the replica stands for one that has not been fetched.
 */
export class EditionCheckpoints {
  readonly #bucket: Bucket;
  readonly #replica: Replica;
  readonly #remote: string;
  readonly #local: string;
  #hasLooked = false;

  constructor(bucket: Bucket, replica: Replica, edition: string) {
    this.#bucket = bucket;
    this.#replica = replica;
    this.#remote = checkpointsOf(edition);
    this.#local = `${edition}/checkpoints`;
  }

  async list(head: number): Promise<CheckpointName[]> {
    if (!this.#hasLooked && head - (this.#known().at(-1)?.seq ?? 0) > NEAR) await this.#look();
    return this.#known();
  }

  async get(name: CheckpointName): Promise<Uint8Array | undefined> {
    const copy = this.#replica.read(this.#pathOf(name));
    if (copy?.length || !name.lasting) return copy;
    const bytes = await this.#bucket.get(this.#remote + padded(name.seq));
    if (bytes) this.#keep(name, bytes);
    return bytes;
  }

  /**
   * Whoever wrote its event shares a checkpoint, and so does whoever corrects one. Returns the key that was
   * written to, if any.
   */
  async put(name: CheckpointName, bytes: Uint8Array, isAuthor: boolean): Promise<string | undefined> {
    const known = this.#known();
    this.#keep(name, bytes);
    const isNews = name.lasting || Math.floor(name.seq / NEAR) > Math.floor((known.at(-1)?.seq ?? 0) / NEAR);
    if (!(isAuthor && isNews) && !known.some(({ seq }) => seq === name.seq)) return undefined;
    const key = this.#remote + (name.lasting ? padded(name.seq) : LATEST);
    await this.#bucket.put(
      key,
      name.lasting ? bytes : Buffer.concat([Buffer.from(`${padded(name.seq)}\n`), bytes]),
    );
    return key;
  }

  async #look(): Promise<void> {
    const [listed, latest] = await Promise.all([
      this.#bucket.list(this.#remote),
      this.#bucket.get(this.#remote + LATEST),
    ]);
    this.#hasLooked = true;
    const known = new Set(this.#known().flatMap(({ seq, lasting }) => (lasting ? seq : [])));
    for (const { key } of listed) {
      const seq = seqIn(key.slice(this.#remote.length));
      if (seq && !known.has(seq)) this.#replica.write(this.#pathOf({ seq, lasting: true }), "");
    }
    const seq = seqIn(latest?.toString("latin1", 0, SEQ_LINE_BYTES - 1) ?? "");
    if (latest && seq && seq > (this.#known().at(-1)?.seq ?? 0))
      this.#keep({ seq, lasting: false }, latest.subarray(SEQ_LINE_BYTES));
  }

  #known(): CheckpointName[] {
    return checkpointsAmong(this.#replica.names(this.#local));
  }

  #keep(name: CheckpointName, bytes: Uint8Array): void {
    this.#replica.write(this.#pathOf(name), bytes);
    for (const other of this.#known())
      if (!other.lasting && other.seq < name.seq) this.#replica.remove(this.#pathOf(other));
  }

  #pathOf(name: CheckpointName): string {
    return `${this.#local}/${checkpointFileName(name)}`;
  }
}

function seqIn(text: string): number | undefined {
  return /^\d{12}$/.test(text) ? Number(text) : undefined;
}
