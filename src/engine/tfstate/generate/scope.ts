// The names of a generated file. CUE resolves a name to the nearest field that has it, so none may be shadowed.
import { isIdentifier } from "../../../cue/syntax/quote.ts";
import { pathOf, type Address } from "../../../model/address.ts";
import { remembered } from "../../../model/memo.ts";
import { byText } from "../../../model/text.ts";
import { importSpecOf, labelOf, packageNameOf, quoted } from "../../../spec/generate/names.ts";

export class Scope {
  /** The top-level field that holds the inputs. */
  readonly secrets: string;
  /** The identifier by which each top-level field is referred to. */
  readonly #fields = new Map<string, string>();
  readonly #imports = new Map<string, string>();
  readonly #packageNames: ReadonlyMap<string, string>;
  readonly #taken: Set<string>;
  readonly #referable = new Set<string>();

  /** `referable` are the addresses that may be referred to; `others` are the rest of the top level. */
  constructor(referable: readonly Address[], others: readonly Address[], packages: readonly string[]) {
    const head = (address: Address): string => String(pathOf(address)[0]);
    this.#taken = new Set([...referable, ...others].map(head));
    for (const name of new Set(referable.map(head))) {
      const isPlain = name.startsWith("$") ? isIdentifier(name) : labelOf(name) === name;
      this.#fields.set(name, isPlain ? name : this.#fresh(`Of_${name.replace(/\W/g, "_")}`));
    }
    this.secrets = this.#fresh("secrets");
    const names = packages.map((path) => [path, this.#fresh(packageNameOf(path))] as const);
    this.#packageNames = new Map(names);
    for (const name of [this.secrets, ...this.#fields.values(), ...this.#packageNames.values()])
      this.#referable.add(name);
  }

  /** A label anywhere below the top level. A quoted one binds no name. */
  label(name: string): string {
    return this.#referable.has(name) ? quoted(name) : labelOf(name);
  }

  /** The labels that declare a field, such as `aws_vpc: main`. */
  declaration(address: Address): string {
    const [head = "", ...rest] = pathOf(address).map(String);
    const first = this.#fields.get(head) === head ? head : labelOf(head);
    return [first, ...rest.map((step) => this.label(step))].join(": ");
  }

  reference(address: Address, ...attributes: string[]): string {
    const [head = "", ...rest] = [...pathOf(address), ...attributes];
    const steps = rest.map((step) => (typeof step === "number" ? `[${step}]` : `.${labelOf(step)}`));
    return (this.#fields.get(String(head)) ?? String(head)) + steps.join("");
  }

  /** The name of a package, which is thereby imported. */
  use(path: string): string {
    return remembered(this.#imports, path, () => this.#packageNames.get(path) ?? packageNameOf(path));
  }

  /** The imports that were used, and an alias for each top-level field whose label is no identifier. */
  preamble(): string[] {
    const imports = [...this.#imports]
      .sort(([a], [b]) => byText(a, b))
      .map(
        ([path, name]) => `${name === packageNameOf(path) ? "" : `${name} `}${quoted(importSpecOf(path))}`,
      );
    const aliases = [...this.#fields].flatMap(([name, alias]) =>
      alias === name ? [] : `${alias}=${quoted(name)}: {}`,
    );
    return [...(imports.length > 0 ? [["import (", ...imports, ")"].join("\n")] : []), ...aliases];
  }

  #fresh(wanted: string): string {
    let name = wanted;
    while (this.#taken.has(name)) name += "_";
    this.#taken.add(name);
    return name;
  }
}
