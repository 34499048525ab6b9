import type { PayloadRef } from "../log/log.ts";
import type { Address } from "../model/address.ts";
import type { Header } from "./format.ts";

/** Where an object and the digests beside it came from. */
interface Origin {
  readonly object?: PayloadRef;
  readonly digests?: PayloadRef;
}

interface NodeSupport extends Origin {
  readonly deposed: Map<string, Origin>;
}

/** Follows which payloads the state rests on, event by event. All others can be erased without changing it. */
export class Supports {
  readonly #nodes = new Map<Address, NodeSupport>();
  readonly #outputs = new Map<Address, PayloadRef>();
  readonly #providers = new Map<string, PayloadRef>();

  add(header: Header): void {
    const { seq } = header;
    if (header.type === "ProviderRecorded") this.#providers.set(header.key, [seq, 0]);
    if (header.type === "OutputsChanged") {
      for (const name of header.removed) this.#outputs.delete(name);
      header.outputs.forEach(({ name }, index) => this.#outputs.set(name, [seq, index]));
    }
    if (!("before" in header)) return;
    const { deposed, ...current } = this.#nodes.get(header.address) ?? { deposed: new Map<string, Origin>() };
    const own = (index = 0): Origin => ({ object: [seq, index], digests: [seq, index] });
    const become = (origin: Origin, address = header.address): void =>
      void this.#nodes.set(address, { ...origin, deposed });
    switch (header.type) {
      case "ObjectRecorded":
        if (header.deposeAs !== undefined) deposed.set(header.deposeAs, current);
        return become(own());
      case "NodeRestored":
        deposed.clear();
        header.deposedObjects.forEach(({ key }, index) => deposed.set(key, own(index + 1)));
        return become(own());
      case "DriftFound":
        return become(header.gone ? current : own());
      case "BindingUpdated":
        return become(header.restated ? own() : { ...current, digests: [seq, 0] });
      case "ObjectDestroyed":
        return header.deposed === undefined ? become({}) : void deposed.delete(header.deposed);
      case "RecordRemoved":
        if (header.deposed !== undefined) return void deposed.delete(header.deposed);
        if (header.withDeposed) deposed.clear();
        return become({});
      case "RecordMoved":
        for (const [key, origin] of this.#nodes.get(header.to)?.deposed ?? []) deposed.set(key, origin);
        this.#nodes.delete(header.address);
        return become(current, header.to);
      case "CallStarted":
      case "CallFailed":
        return;
    }
  }

  refs(): PayloadRef[] {
    const origins = [...this.#nodes.values()].flatMap((node) => [node, ...node.deposed.values()]);
    const refs = origins
      .flatMap(({ object, digests }) => [object, digests])
      .filter((ref) => ref !== undefined);
    return [...refs, ...this.#outputs.values(), ...this.#providers.values()];
  }
}
