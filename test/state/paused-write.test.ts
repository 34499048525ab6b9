import { expect, test } from "vitest";
import { parseAddress } from "../../src/model/address.ts";
import { LAPSE_MS } from "../../src/state/claims.ts";
import { simulatedState } from "./support.ts";

const address = parseAddress("web");
const LABELS = { kind: "apply", command: "pravo apply" } as const;
const CLAIM = { write: [address], read: [], timeoutMs: 0 };

test.for([true, false])(
  "a run paused while its intent is written goes on unless taken over (%s)",
  async (isTaken) => {
    const { disk, open } = simulatedState();
    const log = disk.open();
    let pause: (() => Promise<void>) | undefined;
    const append: typeof log.append = async (events, after) => {
      const [appended, paused] = [await log.append(events, after), pause];
      pause = undefined;
      await paused?.();
      return appended;
    };
    const holder = await (await open({ log: { ...log, append } })).begin(LABELS);
    await holder.claim(CLAIM);
    const rival = await (await open()).begin(LABELS);
    pause = async () => {
      disk.time += LAPSE_MS + 1;
      if (isTaken) await rival.claim(CLAIM);
    };
    const intent = holder.record({ type: "CallStarted", address, call: "create", resourceType: "box" });
    if (isTaken) return expect(intent).rejects.toThrow("lock lost");
    await intent;
    await expect(rival.claim(CLAIM)).rejects.toThrow("is locked by");
  },
);
