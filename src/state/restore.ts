import { isWithin, type Address } from "../model/address.ts";
import { PravoError } from "../model/diagnostic.ts";
import type { MarkedValue } from "../model/path.ts";
import { recordHint } from "../model/suggestion.ts";
import { shellWord } from "../model/text.ts";
import { encodeFrame, markedOf } from "./codec.ts";
import type { Fact, ObjectRecorded } from "./events.ts";
import { PURGED_VALUE } from "./evolve.ts";
import { publicPart } from "./evolve-node.ts";
import { identityOf, realObject } from "./identity.ts";
import type { Binding, ResourceRecord } from "./record.ts";
import type { State } from "./store.ts";
import { isSameMarked } from "./stored-plan.ts";

export interface Restoration {
  readonly facts: readonly Fact[];
  /** The records whose live objects no record will describe afterwards. */
  readonly unmanaged: readonly Address[];
}

/**
 * The facts that make the records and outputs of `now` those of `then`; with `addresses`, only those within
 * them. A record that is protected now stays so, and is not forgotten.
 */
export function restoreFacts(now: State, then: State, addresses: readonly Address[] = []): Restoration {
  const known = new Set(
    [now, then].flatMap(({ records, outputs }) => [...records.keys(), ...outputs.keys()]),
  );
  const absent = addresses.find((group) => ![...known].some((address) => isWithin(address, group)));
  if (absent !== undefined)
    throw new PravoError("failure", `${absent} is not in state, now or at that revision`, {
      hint: recordHint(absent, known),
    });
  const chosen = [...known].filter(
    (address) => addresses.length === 0 || addresses.some((group) => isWithin(address, group)),
  );

  const records = new Map(now.records);
  for (const address of chosen) {
    const record = then.records.get(address);
    if (record) records.set(address, record);
    else records.delete(address);
  }
  const kept = new Set([...records.values()].map(realObject));
  const guarded = new Set([...now.records.values()].filter((record) => record.protected).map(realObject));

  const facts: Fact[] = [];
  const unmanaged: Address[] = [];
  const outputs = new Map<Address, (MarkedValue & { reads: [] }) | null>();
  for (const address of chosen) {
    const [current, former] = [now.records.get(address), then.records.get(address)];
    const output = then.outputs.get(address);
    if (former?.object.purged || output === PURGED_VALUE) {
      throw new PravoError("failure", `the values of ${address} at that revision were purged`, {
        hint: "Choose a later revision, or name the addresses to restore.",
      });
    }
    if (!isSameMarked(now.outputs.get(address), output))
      outputs.set(address, output ? { ...output, reads: [] } : null);
    if (current?.mode === "managed" && !current.gone && !kept.has(realObject(current))) {
      if (current.protected && !former) throw protectedError(address);
      unmanaged.push(address);
    }
    if (former)
      facts.push(
        ...restored(current, former, current?.protected === true || guarded.has(realObject(former))),
      );
    else if (current) facts.push({ type: "RecordRemoved", address });
  }
  for (const fact of facts) if (fact.type === "ObjectRecorded") refuseDeposed(now, fact);
  if (outputs.size > 0) facts.push({ type: "OutputsChanged", outputs });
  return { facts, unmanaged };
}

/** The next apply would destroy the object that the record had just been returned to. */
function refuseDeposed({ deposed }: State, { address, binding, object }: ObjectRecorded): void {
  const identity = identityOf({ type: binding.type, object });
  for (const [holder, objects] of deposed) {
    if (!objects.some((each) => identityOf({ type: each.binding.type, object: each.object }) === identity))
      continue;
    throw new PravoError(
      "failure",
      `the object that ${address} had then has been replaced, and waits to be destroyed`,
      {
        hint: `To keep it, run "pravo state rm ${shellWord(holder)}" and roll back again. Its replacement is then left unmanaged.`,
      },
    );
  }
}

function protectedError(address: Address): PravoError {
  return new PravoError("failure", `${address} is protected, and the rollback would forget it`, {
    hint: "Lift its protection with an apply first, or name the addresses to restore.",
  });
}

function restored(current: ResourceRecord | undefined, former: ResourceRecord, isGuarded: boolean): Fact[] {
  const { address, generation, object, providerConfig } = former;
  const binding: Binding = {
    ...publicPart(former),
    providerConfig,
    protected: former.protected || isGuarded,
  };
  const isAlike =
    current !== undefined &&
    current.generation === generation &&
    current.gone === former.gone &&
    JSON.stringify([publicPart(current), encodeFrame(current.object)]) ===
      JSON.stringify([publicPart(binding), encodeFrame(object)]) &&
    isSameMarked(markedOf(current.object), markedOf(object));
  if (isAlike) return [];
  const revision = Math.max(current?.revision ?? 0, former.revision) + 1;
  return [{ type: "ObjectRecorded", address, action: "restore", revision, generation, binding, object }];
}
