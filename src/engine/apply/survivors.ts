// Reads, after an apply's destroys, the objects that one of them may have taken with it.
import type { Address } from "../../model/address.ts";
import { remembered } from "../../model/memo.ts";
import { markedOf } from "../../state/codec.ts";
import type { Binding } from "../../state/record.ts";
import { bindingOf } from "../binding.ts";
import { interrupted, settleAll } from "../errors.ts";
import { readObject, upgradeObject } from "../providers/objects.ts";
import { setupOf, subjectOf } from "../run.ts";
import type { Execution } from "./executor.ts";
import { Namesakes, type Departure } from "./namesakes.ts";
import type { Pace } from "./pace.ts";

export class Survivors {
  readonly destroyed: (Departure & { readonly address: Address })[] = [];
  readonly #execution: Execution;
  /** By type, the steps that have begun since its last destroy ended. */
  readonly #begun = new Map<string, Address[]>();
  /** The steps that began before a destroy of their type had ended. */
  readonly #exposed = new Set<Address>();

  constructor(execution: Execution) {
    this.#execution = execution;
  }

  noteChange(address: Address, type: string): void {
    remembered(this.#begun, type, () => []).push(address);
  }

  noteDestroy(address: Address, departure: Departure): void {
    const { type } = departure.binding;
    this.destroyed.push({ address, ...departure });
    for (const begun of this.#begun.get(type) ?? []) this.#exposed.add(begun);
    this.#begun.delete(type);
  }

  /** Records as gone the objects that are, and resolves to their addresses. */
  async findLost(pace: Pace): Promise<Address[]> {
    if (this.destroyed.length === 0) return [];
    const { run, transaction } = this.#execution;
    const blockOf = ({ provider, type }: Binding) =>
      run.providers.get(provider)?.schema.resources.get(type)?.block;
    const records = transaction.state.records.values();
    const suspects = new Set([
      ...this.#exposed,
      ...new Namesakes(run.directory).among(records, this.destroyed, blockOf),
    ]);
    return (await settleAll([...suspects].map((address) => pace.inTurn(() => this.#lost(address))))).flat();
  }

  async #lost(address: Address): Promise<Address[]> {
    const { run, transaction } = this.#execution;
    const [record, node] = [transaction.state.records.get(address), run.specification.node(address)];
    if (!record || record.gone || node?.type !== record.type || !node.provider) return [];
    const setup = setupOf(run, node.provider, run.specification.providerConfiguration(node.provider));
    // Another configuration could find another account empty.
    if (setup.digest === undefined || setup.digest !== record.providerConfig) return [];
    run.pool.secrets.remember(markedOf(record.object));
    const { revision, generation } = record;
    try {
      if (run.signal?.aborted) throw interrupted();
      const [session, subject] = [await run.pool.configured(setup), subjectOf(run, node)];
      if (await readObject(session, subject, await upgradeObject(session, subject, record.object))) return [];
    } catch (error) {
      // Without its config hash, the next plan reaches it and reads it.
      await transaction.record({
        type: "BindingUpdated",
        address,
        binding: { ...bindingOf(record), configHash: undefined },
      });
      throw error;
    }
    await transaction.record({ type: "DriftFound", record: { address, revision, generation }, object: null });
    run.report({ kind: "note", phase: "done", address, message: "no longer exists: a destroy took it too" });
    return [address];
  }
}
