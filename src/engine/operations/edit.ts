import { isWithin, rebase, type Address } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { recordHint } from "../../model/suggestion.ts";
import type { TransactionKind } from "../../model/transaction.ts";
import type { Fact } from "../../state/events.ts";
import { restoreFacts } from "../../state/restore.ts";
import type { State } from "../../state/store.ts";
import { staleError } from "../apply/round.ts";
import { interrupted } from "../errors.ts";
import type { LockOptions } from "../options.ts";
import { brokenExpectations, expectationOf } from "../plan/expectations.ts";
import type { Workspace } from "../workspace.ts";
import { labelsOf } from "./labels.ts";

export interface Edit {
  readonly kind: TransactionKind;
  /** The state that the facts were worked out from. */
  readonly basis: State;
  readonly addresses: readonly Address[];
  readonly facts: (txn: string) => readonly Fact[];
  readonly summary: string;
}

/** Changes records and no object, under claims, unless they have changed meanwhile. */
export async function editState(
  workspace: Workspace,
  edit: Edit,
  { lockTimeoutMs = 0, signal }: LockOptions,
): Promise<string> {
  const { kind, basis, addresses, facts, summary } = edit;
  const store = await workspace.state("write");
  const transaction = await store.begin({ ...(await labelsOf(workspace)), kind });
  try {
    const onWait = (message: string): void =>
      workspace.options.onProgress?.({ kind: "lock", phase: "start", message }, transaction.id);
    await transaction.claim({ write: addresses, read: [], timeoutMs: lockTimeoutMs, signal, onWait });
    if (signal?.aborted) throw interrupted();
    const broken = brokenExpectations(
      addresses.map((address) => expectationOf(basis, address)),
      transaction.state,
    );
    if (broken.length > 0) throw staleError(broken, false);
    await transaction.record(...facts(transaction.id));
  } catch (error) {
    await transaction.finish("rejected", "nothing was changed").catch(() => {});
    throw error;
  }
  await transaction.finish("applied", summary);
  return transaction.id;
}

export function occupied({ records, deposed, doubts }: State): Set<Address> {
  return new Set([...records.keys(), ...deposed.keys(), ...doubts.keys()]);
}

function recordedWithin(state: State, address: Address): Address[] {
  const found = [...occupied(state)].filter((each) => isWithin(each, address)).sort();
  if (found.length > 0) return found;
  throw new PravoError("failure", `${address} is not in state`, {
    hint: recordHint(address, occupied(state)),
  });
}

/** A group moves with all its records. */
export async function moveRecords(
  workspace: Workspace,
  from: Address,
  to: Address,
  options: LockOptions,
): Promise<{ from: Address; to: Address }[]> {
  const basis = await (await workspace.state("write")).current();
  const moves = recordedWithin(basis, from).map((address) => ({
    from: address,
    to: rebase(address, from, to),
  }));
  const taken = occupied(basis);
  const clash = moves.find((move) => taken.has(move.to));
  if (clash)
    throw new PravoError("failure", `${clash.to} is already in state`, {
      hint: "Move or remove that record first.",
    });
  const facts = (): Fact[] => moves.map((move) => ({ type: "RecordMoved", ...move }));
  const addresses = moves.flatMap((move) => [move.from, move.to]);
  await editState(
    workspace,
    { kind: "edit", basis, addresses, facts, summary: `moved ${from} to ${to}` },
    options,
  );
  return moves;
}

export async function forgetRecords(
  workspace: Workspace,
  address: Address,
  options: LockOptions,
): Promise<Address[]> {
  const basis = await (await workspace.state("write")).current();
  const addresses = recordedWithin(basis, address);
  const facts = (): Fact[] =>
    addresses.map((each) => ({ type: "RecordRemoved", address: each, deposed: true }));
  await editState(
    workspace,
    { kind: "edit", basis, addresses, facts, summary: `removed ${address}` },
    options,
  );
  return addresses;
}

export interface RestoreOptions extends LockOptions {
  /** A point in history. */
  readonly to: string;
  /** Empty for every record and output. */
  readonly addresses?: readonly Address[];
  /** `unmanaged` names the live objects that no record would stand for. Not asked if nothing would change. */
  readonly approve: (proposal: {
    now: State;
    past: State;
    unmanaged: readonly Address[];
  }) => Promise<boolean> | boolean;
}

/** Returns the records, and no object, to an earlier point. Resolves to the transaction, if one was needed. */
export async function restoreRecords(
  workspace: Workspace,
  options: RestoreOptions,
): Promise<string | undefined> {
  const store = await workspace.state("write");
  const past = await store.stateAt(await store.resolve(options.to));
  const now = await store.current();
  const { facts, unmanaged } = restoreFacts(now, past, options.addresses);
  if (facts.length === 0) return undefined;
  if (!(await options.approve({ now, past, unmanaged })))
    throw new PravoError("failure", "state rollback cancelled");
  const addresses = [...new Set(facts.flatMap((fact) => ("address" in fact ? fact.address : [])))];
  const summary = `records returned to ${options.to}`;
  return editState(
    workspace,
    { kind: "rollback", basis: now, addresses, facts: () => facts, summary },
    options,
  );
}
