// What an apply records of the things that it was evaluated from.
import type { Address } from "./address.ts";
import type { ProviderSource } from "./provider-source.ts";
import type { Value } from "./value.ts";

/** A tag, an `#Env` variable, or a variable that `-T` injects. */
export type InputKind = "tag" | "env" | "variable";

export type InputId = `${InputKind}:${string}`;

/** Why an input is recorded by name only. */
export type Withholding =
  /** Nothing shows that it is no secret. */
  | "unproven"
  /** It is declared sensitive, or reaches something sensitive. */
  | "sensitive"
  /** It reaches a secret that is never recorded, such as a write-only attribute. */
  | "ephemeral";

/** An input, with what an evaluation shows of it. */
export interface Input {
  readonly kind: InputKind;
  readonly name: string;
  readonly text: string;
  /**
   * It is no secret if it is `shown`, which is to stand in an address or a value that is in clear, or `plain`, which
   * is to be a bool, a number or a declared option that reaches nothing sensitive. It may be called either if it is both.
   */
  readonly secrecy: "shown" | "plain" | Withholding;
  /** It is an `#Env` with `sensitive: true`. */
  readonly isMarked: boolean;
  /** False while something that is unknown may yet carry it into a secret. */
  readonly isSettled: boolean;
  /** It goes into a value that is not known yet, or would be plain if it were settled. */
  readonly isPending: boolean;
  /** The nodes, providers and outputs that it reaches. Left incomplete for an input that is shown. */
  readonly readers: ReadonlySet<Address>;
}

/** All that an evaluation depended on, apart from records: enough to evaluate it again. */
export interface Sources {
  /** CUE and embedded files by their path from the root, with `/`. Generated packages are left out. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  /** The root took its files as `cue` does. Format 1 recorded roots that were all of their own directory and no more. */
  readonly inherits?: true;
  /** Null here, in `variables` and in `env` stands for an input that is recorded by name only. */
  readonly tags: ReadonlyMap<string, string | null>;
  /** Tags given without a value, which turn on `@if` files and short names. */
  readonly switches?: readonly string[];
  /** What `-T` injected, by variable. */
  readonly variables: ReadonlyMap<string, string | null>;
  /** The `#Env` variables that were set, by name. */
  readonly env: ReadonlyMap<string, string | null>;
  /** The reason for each null. */
  readonly withheld?: ReadonlyMap<InputId, Withholding>;
  /** The `#Env` variables with `sensitive: true`. */
  readonly marked?: readonly string[];
  /** The texts of withheld inputs, which only a sealed state keeps and nothing prints. */
  readonly kept?: ReadonlyMap<InputId, string>;
  /** What each `#Digest` and `#RemoteOutputs` gave. Sensitive outputs are only named, in a list `sensitive`. */
  readonly inputs: ReadonlyMap<Address, Value>;
  readonly providers: ReadonlyMap<ProviderSource, string>;
}

export function idOf({ kind, name }: Pick<Input, "kind" | "name">): InputId {
  return `${kind}:${name}`;
}

/** Undefined for an input that is no secret. */
export function withholdingOf({ secrecy }: Input): Withholding | undefined {
  return secrecy === "shown" || secrecy === "plain" ? undefined : secrecy;
}

/** What messages call an input. */
export function nameOfInput({ kind, name }: Pick<Input, "kind" | "name">): string {
  return `${kind === "tag" ? "tag" : "variable"} ${name}`;
}

/** The inputs of one kind, with the text of each null that is `known`. */
export function filledIn(
  kind: InputKind,
  texts: Iterable<readonly [string, string | null]>,
  known: ReadonlyMap<string, string>,
): Map<string, string | null> {
  return new Map([...texts].map(([name, text]) => [name, text ?? known.get(idOf({ kind, name })) ?? null]));
}
