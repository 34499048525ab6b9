import { Readers } from "../../src/engine/graph/readers.ts";
import { parseAddress } from "../../src/model/address.ts";
import { PravoError } from "../../src/model/diagnostic.ts";
import { recordHint } from "../../src/model/suggestion.ts";
import type { ResourceRecord } from "../../src/state/record.ts";
import type { State } from "../../src/state/store.ts";

export function recordAt({ records }: State, written: string): ResourceRecord {
  const address = parseAddress(written);
  const record = records.get(address);
  if (record) return record;
  throw new PravoError("failure", `${address} is not in state`, {
    hint: recordHint(address, records.keys()),
  });
}

export function readersIn({ records }: State): Readers {
  const readers = new Readers();
  for (const { address, dependencies } of records.values()) readers.add(address, dependencies);
  return readers;
}
