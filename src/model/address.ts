import { PravoError } from "./diagnostic.ts";
import { formatPath, parsePath, type Path } from "./path.ts";

/** The CUE path of a node or of a group of nodes, in its one canonical spelling. The top level is empty. */
export type Address = string & { readonly __brand: "Address" };

export function addressOf(path: Path): Address {
  return formatPath(path) as Address;
}

export const topLevel: Address = addressOf([]);

export function parseAddress(text: string): Address {
  const path = parsePath(text);
  if (path) return addressOf(path);
  throw new PravoError("failure", `${JSON.stringify(text)} is not an address`, {
    hint: 'An address is a CUE path, such as web, shards[2] or dns."ap-south".',
  });
}

export function pathOf(address: Address): Path {
  return parsePath(address) ?? [];
}

/** Whether `address` is `group` or lies inside it. */
export function isWithin(address: Address, group: Address): boolean {
  if (group === topLevel) return true;
  const next = address[group.length];
  return address.startsWith(group) && (next === undefined || next === "." || next === "[");
}

/** Where `address` lands when the node or group `from`, which holds it, becomes `to`. */
export function rebase(address: Address, from: Address, to: Address): Address {
  return addressOf([...pathOf(to), ...pathOf(address).slice(pathOf(from).length)]);
}

/** The groups that hold `address`, innermost first, without the top level. */
export function groupsOf(address: Address): Address[] {
  const path = pathOf(address);
  return path.slice(1).map((_, index) => addressOf(path.slice(0, -1 - index)));
}

/**
 * A rollback may evaluate the sources of several applies, each with a data source or call of one name. Their
 * addresses then start with the apply's number, in a spelling that no CUE path has.
 */
export function qualified(address: Address, apply: number): Address {
  return `@${apply}:${address}` as Address;
}

/** The address as the specification spells it, which is the only one that users are shown. */
export function unqualified(address: Address): Address {
  return address.startsWith("@") ? (address.slice(address.indexOf(":") + 1) as Address) : address;
}
