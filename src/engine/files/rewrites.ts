// One resource's step may write a file that another names, as when a generated file lies in an archive's source.
import { dirname, resolve } from "node:path";
import type { Address } from "../../model/address.ts";
import { remembered } from "../../model/memo.ts";
import type { ObjectValue } from "../../model/value.ts";
import type { ResourceRecord } from "../../state/record.ts";
import { isInside, isPathAttribute, namesIn } from "./project.ts";

/** Which steps name which paths. A step that names a file may write it, and so change each directory above it. */
export class Rewrites {
  readonly #directory: string;
  readonly #steps = new Map<string, Address[]>();

  constructor(directory: string) {
    this.#directory = directory;
  }

  add(step: Address, attributes: ObjectValue): void {
    for (const { text } of namesIn(pathAttributes(attributes))) {
      // The directory that holds the root changes with every apply, and could never be caught up with.
      for (
        let path = resolve(this.#directory, text);
        !isInside(this.#directory, path) && path !== dirname(path);
        path = dirname(path)
      )
        remembered(this.#steps, path, () => []).push(step);
    }
  }

  /** The other steps that may write what a record names. */
  stepsReaching({ address, files, object }: ResourceRecord): Address[] {
    if (!files || this.#steps.size === 0) return [];
    return Object.keys(files).flatMap((attribute) => {
      const text = isPathAttribute(attribute) ? object.attributes.get(attribute) : undefined;
      const steps = typeof text === "string" ? this.#steps.get(resolve(this.#directory, text)) : undefined;
      return steps?.filter((step) => step !== address) ?? [];
    });
  }
}

function pathAttributes(attributes: ObjectValue): ObjectValue {
  return new Map([...attributes].filter(([name]) => isPathAttribute(name)));
}
