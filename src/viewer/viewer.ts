import { parseAddress } from "../model/address.ts";
import { PravoError } from "../model/diagnostic.ts";
import type { History } from "../state/history.ts";
import { Chronicle, isRunning } from "./chronicle.ts";
import { visitedStates, workflowStates } from "./machines.ts";
import { detailOf, summaryOf } from "./panel.ts";
import { Recent } from "./recent.ts";
import { sceneOf } from "./scene.ts";
import { PageServer } from "./server.ts";
import { Spans, type SavedPlan, type Span } from "./spans.ts";
import type { CommandLine } from "./ways-back.ts";
import type { Answers, Machine } from "./wire.ts";

export interface ViewerOptions {
  readonly title: string;
  readonly savedPlan?: SavedPlan;
  readonly commandLine: CommandLine;
}

type Answerers = { readonly [Name in keyof Answers]: (query: URLSearchParams) => Promise<Answers[Name]> };

/** A server for the page of one state. It rejects if that is missing, locked away or damaged. */
export async function openViewer(history: History, options: ViewerOptions): Promise<PageServer> {
  const present = await history.stateAt();
  if (present.seq === 0) {
    throw new PravoError("failure", "there is no state to show yet", {
      hint: 'The first "pravo plan" or "pravo apply" creates it.',
    });
  }
  const chronicle = new Chronicle(history, present);
  await chronicle.catchUp();
  return new PageServer(new Map(Object.entries(answerers(chronicle, options))));
}

function answerers(chronicle: Chronicle, { title, savedPlan, commandLine }: ViewerOptions): Answerers {
  const { history } = chronicle;
  const spans = new Spans(chronicle, savedPlan);
  const machines = new Recent<string | undefined, Machine>(1);
  const spanOf = (query: URLSearchParams): Promise<Span> => {
    const [at, from, plan] = ["at", "from", "plan"].map((name) => query.get(name) ?? undefined);
    return spans.of({ at, from, plan });
  };
  return {
    async timeline(query) {
      await chronicle.catchUp(Number(query.get("limit")));
      const { version, transactions, hasEarlier, isAbridged } = chronicle;
      if (query.get("version") === version) return null;
      const runs = transactions.map((transaction) => chronicle.runOf(transaction));
      return { version, title, runs, hasEarlier, isAbridged, savedPlan: savedPlan?.name };
    },
    async scene(query) {
      const running = new Set(chronicle.transactions.filter(isRunning).map(({ id }) => id));
      return sceneOf(await spanOf(query), running);
    },
    summary: async (query) => summaryOf(await spanOf(query), chronicle, commandLine),
    detail: async (query) =>
      detailOf(await spanOf(query), chronicle, parseAddress(query.get("address") ?? "")),
    // A running apply has reached no state yet, so the answer holds until a transaction ends.
    states: () => machines.get(chronicle.lastEnded?.id, async () => visitedStates(await history.machine())),
    workflow: async () => workflowStates((await history.status()).workflow),
  };
}
