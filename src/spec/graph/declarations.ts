// The nodes of a root, by address.
import type { Cursor } from "../../cue/host.ts";
import { pathOf, topLevel, type Address } from "../../model/address.ts";
import { BUILTIN_SOURCE, builtinSchema } from "../../model/builtin.ts";
import type { Mode } from "../../model/node.ts";
import { shortSource, type ProviderSource } from "../../model/provider-source.ts";
import type { Block, ProviderSchema } from "../../model/schema.ts";
import type { Constraint } from "../configure/attributes.ts";
import { callBlock, DIGEST, REMOTE_OUTPUTS } from "../configure/blocks.ts";
import { formerAddressesOf } from "../configure/meta.ts";
import { blockOf, catalogOf, isProviderMode, KIND_FIELD, MEMBERS, MODES } from "../kinds.ts";
import { addressAt } from "../marks.ts";
import type { Mistakes } from "../mistakes.ts";
import type { Node } from "../specification.ts";
import type { MarkedValue } from "../../model/path.ts";
import type { ObjectValue } from "../../model/value.ts";
import type { Providers } from "./providers.ts";

export interface Declaration {
  readonly node: Node;
  readonly cursor: Cursor;
  /** As of the last reading of its body. */
  constraints: readonly Constraint[] | undefined;
  /** The last reading of its body found no secret, and no field that is yet to come. */
  isInClear: boolean;
  supplied: MarkedValue<ObjectValue> | undefined;
}

export class Declarations {
  readonly #root: Cursor;
  readonly #schemas: ReadonlyMap<ProviderSource, ProviderSchema>;
  readonly #providers: Providers;
  readonly #byCursor = new Map<Cursor, Declaration>();
  readonly #byAddress = new Map<Address, Declaration>();

  constructor(root: Cursor, schemas: ReadonlyMap<ProviderSource, ProviderSchema>, providers: Providers) {
    this.#root = root;
    this.#schemas = schemas;
    this.#providers = providers;
  }

  all(): Iterable<Declaration> {
    return this.#byCursor.values();
  }

  at(cursor: Cursor): Declaration | undefined {
    return this.#byCursor.get(cursor);
  }

  of({ address }: Node): Declaration {
    const declaration = this.#byAddress.get(address);
    if (!declaration) throw new Error(`${address} is not a node of this specification`);
    return declaration;
  }

  /** The place at an address, if the walk could get there. */
  locate(address: Address): Cursor | undefined {
    if (address === topLevel) return this.#root;
    const known = this.#byAddress.get(address)?.cursor;
    let cursor: Cursor | undefined = this.#root;
    for (const step of known?.path ?? pathOf(address)) {
      if (!known && cursor && cursor.text(KIND_FIELD) !== undefined) return undefined;
      cursor = cursor?.child(step);
    }
    return cursor;
  }

  /** The node that a struct declares. Undefined if a mistake in it has been added. */
  declare(cursor: Cursor, mistakes: Mistakes): Declaration | undefined {
    const known = this.#byCursor.get(cursor);
    const mode = MODES.get(cursor.text(KIND_FIELD) ?? "");
    const type = cursor.text("$type") ?? "";
    if (!mode || (known?.node.mode === mode && known.node.type === type)) return mode && known;
    const before = mistakes.count;
    const address = addressAt(cursor);
    const formerAddresses = formerAddressesOf(cursor, mistakes);
    const provider = isProviderMode(mode) ? this.#providers.serving(cursor, mode, mistakes) : undefined;
    if (provider && isProviderMode(mode) && !catalogOf(this.schemaOf(provider.source), mode).get(type)) {
      const lacks = `${shortSource(provider.source)} has no ${MEMBERS[mode].noun} ${type}`;
      mistakes.refuse(
        `${address}: ${lacks}`,
        cursor,
        'Its generated package is out of date: run "pravo init".',
      );
    }
    if (mistakes.count > before) return undefined;
    const node: Node = { address, mode, type, formerAddresses, provider };
    const declaration = { node, cursor, constraints: undefined, isInClear: false, supplied: undefined };
    this.#byCursor.set(cursor, declaration);
    this.#byAddress.set(address, declaration);
    return declaration;
  }

  schemaOf(source: ProviderSource): ProviderSchema {
    const schema = source === BUILTIN_SOURCE ? builtinSchema : this.#schemas.get(source);
    if (!schema) throw new Error(`the schema of ${source} was not given`);
    return schema;
  }

  /** The schema of a body. It asks the struct, so it can answer before the node is declared. */
  blockAt(cursor: Cursor): Block | undefined {
    const node = this.#byCursor.get(cursor)?.node;
    const mode: Mode | undefined = node?.mode ?? MODES.get(cursor.text(KIND_FIELD) ?? "");
    if (!mode) return undefined;
    if (!isProviderMode(mode)) return mode === "digest" ? DIGEST : REMOTE_OUTPUTS;
    const source = node?.provider?.source ?? (cursor.text("$source") as ProviderSource);
    const schema = source === BUILTIN_SOURCE ? builtinSchema : this.#schemas.get(source);
    const type = node?.type ?? cursor.text("$type") ?? "";
    if (mode !== "call") return schema && blockOf(schema, mode, type);
    const signature = schema?.functions.get(type);
    const args = cursor.child("args")?.shape();
    return signature && callBlock(signature, args?.kind === "list" ? args.length : 0);
  }
}

/** Records are files, and many file systems would take two such addresses for one. */
export function checkCase(declarations: readonly Declaration[], mistakes: Mistakes): void {
  const seen = new Map<string, Address>();
  for (const { node, cursor } of declarations) {
    const other = seen.get(node.address.toLowerCase());
    if (other === undefined) seen.set(node.address.toLowerCase(), node.address);
    else
      mistakes.refuse(
        `the addresses ${other} and ${node.address} differ only in case`,
        cursor,
        "Rename one of them.",
      );
  }
}
