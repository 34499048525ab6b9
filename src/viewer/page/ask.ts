import { useEffect, useRef, useState } from "preact/hooks";
import type { Answers, Failure, Timeline } from "../wire.ts";

type Query = Readonly<Record<string, string | undefined>>;

export interface Asked<Answer> {
  /** The last that came, also while a newer one is awaited. */
  readonly answer?: Answer;
  readonly failure?: Failure;
  /** What that is the answer to. */
  readonly query?: Query;
  readonly waiting?: boolean;
}

const STOPPED: Failure = {
  message: "pravo serve has stopped",
  hint: "Start it again and open the new address. What follows the # in this one keeps the view.",
};

const [LIVE_MS, IDLE_MS, LONGEST_REST_MS] = [300, 1000, 10_000];

/** Reading the log takes turns with an apply, so the page rests this many times as long as it has read. */
const REST = 5;
let readingMs = 0;

function urlOf(name: keyof Answers, query: Query): string {
  const given = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]]));
  return `api/${name}?${new URLSearchParams(given).toString()}`;
}

async function ask<Answer>(url: string): Promise<Asked<Answer>> {
  const started = performance.now();
  try {
    const response = await fetch(url);
    const body: unknown = await response.json();
    return response.ok ? { answer: body as Answer } : { failure: body as Failure };
  } catch {
    return { failure: STOPPED };
  } finally {
    readingMs = Math.max(readingMs, performance.now() - started);
  }
}

/** Has one request under way at most, so a fast drag skips the points that it has already left. */
export function useAnswer<Name extends keyof Answers>(
  name: Name,
  query: Query | undefined,
): Asked<Answers[Name]> {
  const wanted = query && urlOf(name, query);
  const [got, setGot] = useState<Asked<Answers[Name]> & { readonly url?: string }>({});
  const busy = useRef(false);
  useEffect(() => {
    if (wanted === undefined || busy.current || got.url === wanted) return;
    busy.current = true;
    void ask<Answers[Name]>(wanted).then((asked) => {
      busy.current = false;
      setGot({ ...asked, query, url: wanted });
    });
  }, [wanted, got]);
  return { ...got, waiting: got.url !== wanted };
}

/** Follows the log for as long as the page can be seen. */
export function useTimeline(limit: number | undefined): Asked<Timeline> {
  const [got, setGot] = useState<Asked<Timeline>>({});
  useEffect(() => {
    let isWanted = true;
    const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
    void (async () => {
      let known: Timeline | undefined;
      let hasFailed = false;
      while (isWanted) {
        if (!document.hidden || !known) {
          const url = urlOf("timeline", { version: known?.version, limit: limit?.toString() });
          const { answer, failure } = await ask<Answers["timeline"]>(url);
          known = answer ?? known;
          if (isWanted && (answer || failure || hasFailed)) setGot({ answer: known, failure });
          hasFailed = failure !== undefined;
        }
        const isLive = known?.runs.some(({ status }) => status === "running");
        await pause(isLive ? LIVE_MS : IDLE_MS);
        const restMs = Math.min(readingMs * REST, LONGEST_REST_MS);
        readingMs = 0;
        if (isLive) await pause(restMs);
      }
    })();
    return () => (isWanted = false);
  }, [limit]);
  return got;
}
