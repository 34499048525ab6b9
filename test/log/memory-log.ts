import {
  FORMAT,
  LogError,
  type CheckpointName,
  type Cover,
  type Log,
  type LogSource,
  type StoredEvent,
} from "../../src/log/log.ts";

function sourceOf(events: () => readonly StoredEvent[]): LogSource {
  return {
    read: async (from, count) =>
      Array.from({ length: count }, (_, index) => events()[from + index - 1]?.entry),
    payloads: async (refs) => refs.map(([seq, index]) => events()[seq - 1]?.payloads[index]),
    find: async (prefix) =>
      events()
        .filter(({ names }) => names.some((name) => name.startsWith(prefix)))
        .map(({ seq }) => seq),
  };
}

/** A log in memory, for simulations. It passes the same suite as the real ones. */
export class MemoryDisk {
  cover: Cover | undefined;
  events: StoredEvent[] = [];
  checkpoints: (CheckpointName & { bytes: Uint8Array })[] = [];
  time = Date.UTC(2027, 2, 14, 9, 15);

  /** `around` sees each append, and may throw before or after letting it happen. */
  open(around = (append: () => boolean) => append()): Log {
    let edition: number | undefined;
    const current = () => {
      if ((edition ??= this.cover?.edition) !== this.cover?.edition)
        throw new LogError("rewritten", "rewritten");
      return this.events;
    };
    const head = () => ({ seq: this.events.length, hash: this.events.at(-1)?.hash ?? "" });
    return {
      ...sourceOf(current),
      checkpoints: {
        list: async () => this.checkpoints.map(({ seq, lasting }) => ({ seq, lasting })),
        get: async (name) => this.checkpoints.find(({ seq }) => seq === name.seq)?.bytes,
        put: async (name, bytes) => {
          current();
          const kept = this.checkpoints.filter(
            ({ seq, lasting }) => seq > name.seq || (lasting && seq < name.seq),
          );
          this.checkpoints = [...kept, { ...name, bytes }].sort((a, b) => a.seq - b.seq);
        },
      },
      now: () => this.time,
      tip: async () => {
        edition = this.cover?.edition;
        return this.cover && { cover: this.cover, head: head() };
      },
      append: async (events, after) =>
        around(() => {
          if (after.hash !== head().hash) return false;
          for (const event of events) this.events.push(event);
          this.cover &&= { ...this.cover, format: FORMAT };
          return true;
        }),
      rewrite: async ({ cover, events, check }) => {
        const written: StoredEvent[] = [];
        for await (const page of events) written.push(...page);
        await check(sourceOf(() => written));
        Object.assign(this, { cover, events: written, checkpoints: [] });
      },
      exclusively: (work) => work(),
      salvage: async () => {
        const { cover, events } = this;
        return (
          cover && {
            ...sourceOf(() => events),
            cover,
            last: events.length,
            expected: head(),
            problems: [],
            close: async () => {},
          }
        );
      },
      release: async () => {},
    };
  }
}
