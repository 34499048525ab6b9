import type { Address } from "../model/address.ts";
import type { Expression } from "../model/configuration.ts";
import type { Edge, Mode, RefreshAge } from "../model/node.ts";
import type { MarkedValue, Path } from "../model/path.ts";
import type { ProviderSource } from "../model/provider-source.ts";
import type { Input, Sources } from "../model/sources.ts";
import type { ObjectValue } from "../model/value.ts";

/**
 * An evaluated root, as the engine sees it. What a node reads is unknown until the engine supplies it, so every
 * answer holds as of the values supplied so far and names what it read: ask again once those are supplied.
 * Mistakes in the specification are thrown as PravoError, with their exit code and positions.
 */
export interface Specification {
  /** What is declared within a group, the top level by default. Costs as much as the group holds. */
  survey(group?: Address): Survey;
  /** Undefined if the address is a group, an alias or nothing. */
  node(address: Address): Node | undefined;
  /** With meta fields, which may read other nodes too. */
  configuration(node: Node): NodeConfiguration;
  providerConfiguration(provider: ProviderInstance): Configuration;
  /** What a body writes for each attribute. It reads the body again, so ask only where that is wanted. */
  expressions(subject: Node | ProviderInstance): readonly Expression[];
  output(name: Address): MarkedValue & { readonly edges: readonly Edge[] };
  /**
   * Sets what others read from a node; may be called again. For a call it is `{args, result}`, for a digest
   * `{hex, base64, path}`, for remote outputs `{outputs}`. All of an ephemeral node's value is ephemeral.
   */
  supply(node: Node, value: MarkedValue<ObjectValue>): void;
  /** The constraints that the body puts on computed attributes and `result` breaks, as messages. */
  checkResult(node: Node, result: MarkedValue<ObjectValue>): readonly string[];
  /** Throws every conflict outside the nodes' bodies, and every misuse of an alias, as of now. */
  checkRest(): void;
  /** Warnings about text that evaluates, but hardly to what its writer meant. */
  slips(): readonly string[];
  /** `FILE:LINE:COL` of a node, or of the place where it reads `edge`. */
  positionOf(node: Node, edge?: Edge): string;
  /** What was evaluated, apart from `inputs()` and the providers. */
  sources(): Pick<Sources, "files" | "inherits" | "switches" | "inputs">;
  /** The tags and variables, judged by all the bodies as of now. It reads them again if there are any to judge. */
  inputs(): readonly Input[];
  /** The values of the tags and variables that have been found to be secret so far. */
  secretInputs(): readonly string[];
}

export interface Survey {
  /** In field order. */
  readonly nodes: readonly Node[];
  readonly outputs: readonly Address[];
  readonly providers: readonly ProviderInstance[];
  /** `$from` on groups. */
  readonly groupMoves: readonly { readonly to: Address; readonly from: readonly Address[] }[];
  /** What the set of nodes turned on: it may differ once these are supplied. */
  readonly edges: readonly Edge[];
  /**
   * Places that could hold more nodes once something unknown is known. A plain unknown value, which cannot
   * turn out to declare a node, is not among them.
   */
  readonly unexpanded: readonly {
    readonly address: Address;
    readonly edges: readonly Edge[];
    /** A node there may turn out to take, by `$from`, any record whose address starts with one of these. */
    readonly formerNames: readonly string[];
  }[];
}

/** One struct is one process. `pravo.#Value` belongs to the built-in instance, whose address is the top level. */
export interface ProviderInstance {
  readonly address: Address;
  readonly source: ProviderSource;
  /** The local name, or `NAME.PATH` once the source has several structs. */
  readonly key: string;
  readonly localName: string;
  /** `$from`. */
  readonly formerSource?: ProviderSource;
}

/** One object per address, for the life of the specification. */
export interface Node {
  readonly address: Address;
  readonly mode: Mode;
  /** The resource type or function name; empty for a digest or remote outputs. */
  readonly type: string;
  /** Absent for a digest or remote outputs. */
  readonly provider?: ProviderInstance | undefined;
  /** `$from`. */
  readonly formerAddresses: readonly Address[];
}

export interface Configuration extends MarkedValue<ObjectValue> {
  /**
   * Exactly the schema's keys, converted to its types, with absent blocks empty. A call has `args`; a digest
   * and remote outputs have the fields that were written.
   */
  readonly value: ObjectValue;
  /** Places derived from a sensitive value. What the schema alone marks is not listed. */
  readonly sensitive: readonly Path[];
  /** Places derived from an ephemeral value. One where it may not be is thrown. */
  readonly ephemeral: readonly Path[];
  /** The secret variables, and the secrets of other nodes, that stand in the texts at either kind of place. */
  readonly secretParts: readonly string[];
  /** With `$depends_on` and `replace_triggered_by`; without what its provider reads, or a group that holds it. */
  readonly edges: readonly Edge[];
  readonly warnings: readonly string[];
}

export interface NodeConfiguration extends Configuration {
  readonly lifecycle: Lifecycle;
  /** `$import`. */
  readonly importId?: string;
  /** For a data source, the secrets that it may read back from the outside world. */
  readonly knownSecrets?: readonly string[] | undefined;
  /** Tells whether a text holds the digest of a secret in a node that it depends on. Absent if none has a secret. */
  readonly isUpstreamDigest?: ((text: string) => boolean) | undefined;
}

export interface Lifecycle {
  readonly createBeforeDestroy: boolean;
  /** Undefined where it is not written, which leaves a recorded protection in force. */
  readonly preventDestroy: boolean | undefined;
  /** False: the object is forgotten, not destroyed. Undefined where it is not written. */
  readonly destroy?: boolean;
  /** As written; each is `*` or a path that the schema has. */
  readonly ignoreChanges: readonly string[];
  /** A node or group, and for a node perhaps an attribute of it. */
  readonly replaceTriggeredBy: readonly { readonly edge: Edge; readonly attribute: Path }[];
  readonly refresh: RefreshAge | undefined;
}

export interface Settings {
  readonly state: StateLocation;
  /** The inputs that choose the state, as `tag:NAME` or `env:NAME`. */
  readonly stateInputs: readonly string[];
  readonly refresh: RefreshAge;
  readonly full: boolean;
}

/** `seal` is undefined where it is not written. */
export type StateLocation =
  | { readonly backend: "local"; /** Absolute. */ readonly path: string; readonly seal?: boolean }
  | {
      readonly backend: "s3";
      readonly bucket: string;
      readonly prefix: string;
      readonly region?: string;
      readonly endpoint?: string;
      readonly pathStyle: boolean;
      readonly profile?: string;
      readonly accessKey?: string;
      readonly secretKey?: string;
      /** Asks the server to encrypt each object, under `kmsKeyId` if that is given. */
      readonly encrypt?: boolean;
      readonly kmsKeyId?: string;
      readonly seal?: boolean;
    };
