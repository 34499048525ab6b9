// Tells where a resource would not be configured as it was, apart from the values of objects that are made anew.
import type { Address } from "../../model/address.ts";
import type { Difference } from "../../model/change.ts";
import type { Reference } from "../../model/configuration.ts";
import { equalValues, isKnown, type ObjectValue } from "../../model/value.ts";
import type { Node, NodeConfiguration } from "../../spec/specification.ts";
import { isPathAttribute } from "../files/project.ts";
import { hashedValue } from "../binding.ts";
import type { Run } from "../run.ts";
import type { Composite, Member } from "./composite.ts";
import { hasHashOf, holds, isHashComparable } from "./rehearsal.ts";
import type { Scope } from "./scope.ts";

export class Differences {
  readonly #composite: Composite;
  readonly #scope: Scope;
  /** The nodes that pass on a value of an object which is made anew. */
  readonly #carriers = new Set<Address>();

  constructor(composite: Composite, scope: Scope) {
    this.#composite = composite;
    this.#scope = scope;
  }

  of(run: Run, node: Node, configuration: NodeConfiguration, isChanging: boolean): Difference[] {
    const member = this.#composite.member(node.address);
    if (!member) return [];
    const { part, inner } = member;
    const record = part.formerRecord(inner);
    const isAsItWas = record !== undefined && hasHashOf(run, node, configuration, record);
    if (node.mode === "data" && this.looksAtNew(member)) {
      this.#carriers.add(node.address);
      return [];
    }
    if (isAsItWas && !isChanging) {
      this.#carriers.delete(node.address);
      return [];
    }
    const inputs = part.nodesWithin(part.specification.configuration(inner).edges);
    const readsNew = !isAsItWas && inputs.some((input) => this.#isNew(member, input));
    if (readsNew) this.#carriers.add(node.address);
    else this.#carriers.delete(node.address);
    if (node.mode !== "managed" || !record || record.object.purged) return [];
    const rebuilt = isChanging ? this.#rebuiltFiles(member, inputs, configuration.value) : [];
    if (isAsItWas) return rebuilt;

    const value = hashedValue(run, node, configuration);
    // Otherwise the hash says nothing, and a provider's own spelling of a value would pass for a difference.
    const isCertain = !readsNew && isKnown(value) && isHashComparable(run, node, record);
    const changedInput = inputs.find(
      (input) => input.mode !== "managed" && input.mode !== "data" && this.#hasChanged(member, input),
    );
    const cause = part.edition.mismatched.has(inner.address)
      ? "an input that was recorded by name only has another value now"
      : changedInput && `${changedInput.address} gives something else now`;
    const found = new Map<string, string>();
    for (const { path, constant, references = [] } of part.specification.expressions(inner)) {
      const attribute = String(path[0]);
      const written = value.get(attribute) ?? null;
      if (
        constant !== undefined ||
        !isKnown(written) ||
        holds(record.object.attributes.get(attribute) ?? null, written)
      )
        continue;
      const changed = references.find(
        (reference) => !this.#isNewAt(member, reference) && this.hasChanged(member, reference),
      );
      const isExplained = references.some((reference) => this.#isNewAt(member, reference));
      const reason = changed
        ? `it reads ${spell(changed)}, which is not what it was`
        : isExplained
          ? undefined
          : cause;
      if (reason !== undefined) found.set(attribute, reason);
    }
    const named = [...found].map(([attribute, reason]) => ({ address: node.address, attribute, reason }));
    if (named.length > 0 || !isCertain) return [...named, ...rebuilt];
    return [
      {
        address: node.address,
        reason: cause ?? "its sources give another configuration with today's values",
      },
    ];
  }

  /** Whether a data source is asked about an object that is made anew. What it gave then described the old one. */
  looksAtNew(member: Member): boolean {
    const { part, inner } = member;
    const references = part.specification.expressions(inner).flatMap((each) => each.references ?? []);
    return part
      .resourcesBehind(references.map(({ address }) => address))
      .some((input) => this.#isNew(member, input));
  }

  /** Whether what is read has another value than it had. */
  hasChanged(member: Member, { address, attribute }: Reference): boolean {
    return member.part.nodesWithin([address]).some((input) => this.#hasChanged(member, input, attribute));
  }

  #isNewAt(member: Member, { address }: Reference): boolean {
    return member.part.nodesWithin([address]).some((input) => this.#isNew(member, input));
  }

  #hasChanged({ part }: Member, input: Node, attribute?: string): boolean {
    const now = this.#valueOf(part, input);
    const recorded = part.edition.sources.inputs.get(input.address);
    if (input.mode === "remote_outputs") return part.edition.mismatched.has(input.address);
    if (input.mode === "digest")
      return now !== undefined && recorded !== undefined && isKnown(now) && !holds(now, recorded);
    const then = part.edition.state.records.get(input.address)?.object.attributes;
    if (!now || !then) return false;
    return [...now].some(
      ([name, value]) =>
        (attribute ?? name) === name && isKnown(value) && !equalValues(value, then.get(name) ?? null),
    );
  }

  #isNew({ part }: Member, input: Node): boolean {
    const outer = part.outerAddress(input);
    if (outer !== undefined && this.#carriers.has(outer)) return true;
    if (input.mode !== "managed") return false;
    const timeline = part.timelines.get(input.address);
    if (timeline?.object === "new" && timeline.deposedAs === undefined && !timeline.forgotten?.isOriginal)
      return true;
    const [then, now] = [
      part.edition.state.records.get(input.address)?.object.attributes,
      this.#valueOf(part, input),
    ];
    return (
      !then ||
      !now ||
      !equalValues(then.get("id") ?? null, now.get("id") ?? null) ||
      (timeline?.object === "none" && !timeline.forgotten)
    );
  }

  #valueOf(part: Member["part"], input: Node): ObjectValue | undefined {
    if (input.mode === "managed") return part.valueOf(input.address)?.value;
    const outer = part.outerAddress(input);
    return outer === undefined ? undefined : this.#composite.valueOf(outer);
  }

  /** A data source such as an archive writes a file. Its old result is kept, but the file has been written again. */
  #rebuiltFiles({ node, part }: Member, inputs: readonly Node[], configuration: ObjectValue): Difference[] {
    return inputs.flatMap(({ address, mode }) => {
      const [then, today] = [part.edition.state, this.#scope.now].map(
        ({ records }) => records.get(address)?.object.attributes,
      );
      if (mode !== "data" || !then || (today && equalValues(then, today))) return [];
      const files = [...then].flatMap(([name, text]) =>
        isPathAttribute(name) && typeof text === "string" ? text : [],
      );
      return [...configuration]
        .filter(([name, text]) => isPathAttribute(name) && typeof text === "string" && files.includes(text))
        .map(([attribute]) => ({
          address: node.address,
          attribute,
          reason: `the file of ${address} has changed since`,
        }));
    });
  }
}

function spell({ address, attribute }: Reference): string {
  return attribute === undefined ? address : `${address}.${attribute}`;
}
