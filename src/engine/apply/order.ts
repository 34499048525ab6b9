import type { Address } from "../../model/address.ts";
import { remembered } from "../../model/memo.ts";
import { edgesCovering, type Edge } from "../../model/node.ts";
import type { State } from "../../state/store.ts";
import { Readers } from "../graph/readers.ts";
import type { Task } from "../graph/scheduler.ts";
import { changesObject, type PlannedNode } from "../plan/plan.ts";

/** An object that the apply destroys. */
export interface Doomed {
  readonly address: Address;
  /** The texts by which a step may name the same real object. */
  readonly leaving: readonly string[];
  /** It goes only after its readers have moved on: it is deposed, or created before it is destroyed. */
  readonly late: boolean;
  /** Part of a replacement, and not a plain removal. */
  readonly replaced: boolean;
  readonly task: Task;
}

/** When orders contradict each other, the least firm gives way. */
export const FIRMNESS = {
  recheckAfterChange: 0,
  changeAfterDestroy: 1,
  destroyAfterChange: 2,
  destroyAfterDestroy: 3,
} as const;

/** The destroys that a step may have to follow. */
const SELECTIONS = {
  all: () => true,
  early: ({ late }) => !late,
  removed: ({ late, replaced }) => !late && !replaced,
} satisfies Record<string, (doomed: Doomed) => boolean>;

/**
 * The order between destroys and other steps. It comes from the recorded dependencies, since what is destroyed
 * may have no configuration. Each rule passes through a shared barrier, so N readers of a group of N cost 2N.
 */
export class Order {
  readonly #recorded = new Readers();
  readonly #recordedEdges = new Map<Address, readonly Edge[]>();
  readonly #declared = new Readers();
  readonly #doomed = new Map<Address, Doomed[]>();
  readonly #earlyWithin = new Map<Edge, Task[]>();
  readonly #byLeaving = new Map<string, Task[]>();
  readonly #barriers = new Map<string, Task>();
  readonly #stepOf: (address: Address) => Task | undefined;

  constructor(state: State, nodes: readonly PlannedNode[], stepOf: (address: Address) => Task | undefined) {
    this.#stepOf = stepOf;
    for (const { address, dependencies } of state.records.values()) {
      this.#recorded.add(address, dependencies);
      this.#recordedEdges.set(address, dependencies);
    }
    for (const [address, objects] of state.deposed) {
      for (const { binding } of objects) this.#recorded.add(address, binding.dependencies);
    }
    for (const { address, edges } of nodes) this.#declared.add(address, edges);
  }

  add(doomed: Doomed): void {
    remembered(this.#doomed, doomed.address, () => []).push(doomed);
    if (doomed.late) return;
    for (const edge of edgesCovering(doomed.address)) {
      remembered(this.#earlyWithin, edge, () => []).push(doomed.task);
    }
    for (const text of doomed.leaving) remembered(this.#byLeaving, text, () => []).push(doomed.task);
  }

  recordedReadersOf(address: Address): Address[] {
    return this.#recorded.of(address);
  }

  /** The destroys that a create or update follows. One that goes ahead does not wait for its replaced readers. */
  beforeChange(
    { address, work }: PlannedNode,
    goesAhead: boolean,
    arriving: () => readonly string[],
  ): Task[] {
    if (this.#doomed.size === 0 || !changesObject(work)) return [];
    const barrier = (name: string, tasks: Task[] | undefined): Task[] =>
      tasks ? [this.#barrier(name, FIRMNESS.changeAfterDestroy, () => tasks)] : [];
    const formerInputs = (this.#recordedEdges.get(address) ?? []).flatMap((edge) =>
      barrier(`within ${edge}`, this.#earlyWithin.get(edge)),
    );
    const namesakes = arriving().flatMap((text) => barrier(`leaving ${text}`, this.#byLeaving.get(text)));
    return [
      ...this.#readersDestroyed(address, goesAhead ? "removed" : "early"),
      ...formerInputs,
      ...namesakes,
    ];
  }

  /** The steps that a destroy follows. */
  beforeDestroy(address: Address, late: boolean): Task[] {
    const destroys = this.#readersDestroyed(address, "all");
    if (!late) return destroys;
    const moved = (): Task[] => this.#readersSettled(address);
    return [...destroys, this.#barrier(`moved on from ${address}`, FIRMNESS.destroyAfterChange, moved)];
  }

  #readersDestroyed(address: Address, which: keyof typeof SELECTIONS): Task[] {
    const firmness = which === "all" ? FIRMNESS.destroyAfterDestroy : FIRMNESS.changeAfterDestroy;
    return this.#recorded
      .edgesTo(address)
      .map((edge) =>
        this.#barrier(`${which} readers of ${edge} destroyed`, firmness, () =>
          this.#recorded
            .along(edge)
            .flatMap((reader) => [
              ...(this.#doomed.get(reader) ?? []).filter(SELECTIONS[which]).map(({ task }) => task),
              ...this.#readersDestroyed(reader, which),
            ]),
        ),
      );
  }

  #readersSettled(address: Address): Task[] {
    const edges = new Set([...this.#recorded.edgesTo(address), ...this.#declared.edgesTo(address)]);
    return [...edges].map((edge) =>
      this.#barrier(`readers of ${edge} settled`, FIRMNESS.destroyAfterChange, () =>
        [...this.#recorded.along(edge), ...this.#declared.along(edge)].flatMap((reader) => {
          const step = this.#stepOf(reader);
          return [...(step ? [step] : []), ...this.#readersSettled(reader)];
        }),
      ),
    );
  }

  #barrier(name: string, firmness: number, follows: () => Task[]): Task {
    return remembered(this.#barriers, name, () => ({
      needs: () => [],
      preference: { firmness, follows },
      run() {},
    }));
  }
}
