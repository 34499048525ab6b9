import { formatJson } from "../../src/model/json.ts";
import { encodeObject, encodeValue } from "../../src/state/codec.ts";
import { recordDocument, transactionDocument } from "../../src/state/documents.ts";
import type { OpenedState } from "../../src/state/open.ts";
import { encodePlan } from "../../src/state/stored-plan.ts";
import { eventsOf } from "./facts.ts";

export const FROZEN_KEY = "format 1 test key";

/** All that a state must go on saying, as plain JSON. */
export async function accountOf(store: OpenedState) {
  const { transactions, fingerprint } = await store.replay();
  const stateAt = async (point: number) => {
    const state = await store.stateAt(point);
    return {
      records: [...state.records].map(([address, { object }]) => ({
        // As text, which keeps every digit.
        document: formatJson(recordDocument(state, address, { showSensitive: true })!),
        object: encodeObject(object),
      })),
      deposed: [...state.deposed].map(([address, objects]) => [address, objects.map(({ key }) => key)]),
      doubts: [...state.doubts.values()],
      outputs: [...state.outputs].map(([name, { value, sensitive }]) => [
        name,
        encodeValue(value),
        sensitive,
      ]),
      providers: [...state.providers.values()].map((each) => ({
        ...each,
        configuration: encodeValue(each.configuration),
      })),
    };
  };
  const history = [];
  for (const transaction of transactions) {
    history.push({
      ...transactionDocument(transaction),
      fingerprint: transaction.fingerprint,
      plans: (await store.plans(transaction.id)).map(encodePlan),
      state: await stateAt(transaction.last).catch((error) =>
        error.message.includes("not known") ? "lost" : Promise.reject(error),
      ),
    });
  }
  const { lineage } = await store.current();
  const { sources, transaction: applied } = (await store.appliedSources())!;
  const moves = (await store.moves()).flatMap(({ from, to, seq }) =>
    seq > applied.last ? { from, to } : [],
  );
  const files = [...sources.files].map(([path, content]) => [path, Buffer.from(content).toString()]);
  const { workflow, strays } = await store.status();
  const account = {
    lineage,
    fingerprint,
    hash: store.hash("text"),
    workflow,
    strays,
    tags: [...(await store.tags())],
    sources: { files, tags: [...sources.tags], switches: sources.switches, env: [...sources.env], moves },
    history,
    events: await eventsOf(store, { showSensitive: true }),
  };
  return JSON.parse(JSON.stringify(account));
}
