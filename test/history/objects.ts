// Estates of the test provider's objects, and what its cloud must hold once they are applied.
import type { State } from "../../src/state/store.ts";
import type { Scratch } from "../support/cli.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";

export interface Wish {
  /** Another name is another object. */
  readonly name: string;
  readonly value: string;
  /** An address whose id goes into `payload`. */
  readonly reads?: string;
  readonly createFirst?: boolean;
  readonly from?: string;
}

export type Wishes = Readonly<Record<string, Wish>>;

export function declare(root: Scratch, wishes: Wishes): void {
  const declarations = Object.entries(wishes).map(
    ([address, { name, value, reads, createFirst = false, from }]) => `
${address}: $test.#Resource.test_object & {
	name: "${name}"
	value: "${value}"
	payload: ${reads ? `${reads}.id` : "null"}
	$lifecycle: create_before_destroy: ${createFirst}
	${from ? `$from: "${from}"` : ""}
}
${address}_id: pravo.#Output & {value: ${address}.id}`,
  );
  root.write({ "main.cue": withTestProvider(declarations.join("")) });
}

export function idOf({ object }: { object: { attributes: ReadonlyMap<string, unknown> } }): string {
  return String(object.attributes.get("id"));
}

/** The objects that neither a record nor a deposed entry stands for. */
export function unrecorded(root: Scratch, { records, deposed }: State) {
  const ids = [...records.values(), ...[...deposed.values()].flat()].map(idOf);
  return cloudOf(root)
    .objects()
    .filter(({ id }) => !ids.includes(String(id)));
}

/** What is so, by the cloud's word, and what should be: equal once the wishes are applied. */
export function comparison(root: Scratch, state: State, wishes: Wishes) {
  const objects = new Map(
    cloudOf(root)
      .objects()
      .map((object) => [object.id, object]),
  );
  const ids = Object.fromEntries([...state.records].map(([address, record]) => [address, idOf(record)]));
  const each = <Member>(members: Readonly<Record<string, Member>>, describe: (member: Member) => unknown) =>
    Object.fromEntries(Object.entries(members).map(([address, member]) => [address, describe(member)]));
  return {
    actual: {
      objects: each(ids, (id) => {
        const { name, value, payload } = objects.get(id) ?? {};
        return { name, value, payload: (payload as { value: string } | null | undefined)?.value };
      }),
      outputs: Object.fromEntries([...state.outputs].map(([name, { value }]) => [name, value])),
      unsettled: [...state.deposed.keys(), ...state.doubts.keys()],
    },
    wanted: {
      objects: each(wishes, ({ name, value, reads }) => ({ name, value, payload: reads && ids[reads] })),
      outputs: Object.fromEntries(Object.keys(wishes).map((address) => [`${address}_id`, ids[address]])),
      unsettled: [],
    },
  };
}
