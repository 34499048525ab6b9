import type { Expression, Field, File, Import } from "../syntax/ast.ts";

/** A package with all that evaluating it needs. All its importers share one object. */
export interface LoadedPackage {
  /** Empty for files with no package clause. */
  readonly name: string;
  /** Differs between packages, so it can qualify hidden fields. */
  readonly importPath: string;
  readonly files: readonly File[];
  /** What each import of each file refers to. */
  readonly imports: ReadonlyMap<Import, ImportTarget>;
  /** What `@tag` and `@embed` add to fields, each of which is to be unified with its injections. */
  readonly injections: ReadonlyMap<Field, readonly Injection[]>;
  /** The fields with a `@tag` that was given no value. */
  readonly unsetTags: ReadonlySet<Field>;
}

export type ImportTarget =
  | { readonly kind: "package"; readonly package: LoadedPackage }
  /** Left to the evaluator, which knows what its standard library holds. */
  | { readonly kind: "builtin"; readonly path: string };

export interface Injection {
  /** Data alone: it holds no reference. */
  readonly value: Expression;
  /** The name of the tag that supplied it; undefined for an embedded file. */
  readonly tag: string | undefined;
}

/** A package with everything that it imports. */
export interface Program {
  readonly main: LoadedPackage;
  /** The standard-library packages imported anywhere, so that they can be loaded before evaluation. */
  readonly builtins: ReadonlySet<string>;
  /** The names in the main package's `@tag` attributes. */
  readonly declaredTags: ReadonlySet<string>;
  /** The variables that filled a tag. */
  readonly variables: ReadonlyMap<string, string>;
  /** Every file that had a say, by the name that positions use: its path from the main package, with `/`. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  /** The names of those that `@embed` read. */
  readonly embedded: ReadonlySet<string>;
}
