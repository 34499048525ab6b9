import { dynamicType, hasDynamic, type Type } from "./type.ts";
import { entriesOf, unknown, type Value } from "./value.ts";

export type Nesting = "single" | "group" | "list" | "set" | "map";

export interface Block {
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly blocks: ReadonlyMap<string, NestedBlock>;
  readonly description: string;
  readonly deprecated: boolean;
}

export interface Nested {
  readonly nesting: Nesting;
  readonly block: Block;
}

export interface NestedBlock extends Nested {
  readonly minItems: number;
  /** Zero means no limit. */
  readonly maxItems: number;
  /** Where a configuration has none of these blocks, the provider may supply them. */
  readonly computed: boolean;
}

export interface Attribute {
  /** For a nested attribute, the type that its members imply. */
  readonly type: Type;
  readonly nested?: Nested;
  readonly required: boolean;
  readonly optional: boolean;
  readonly computed: boolean;
  readonly sensitive: boolean;
  readonly writeOnly: boolean;
  readonly deprecated: boolean;
  readonly description: string;
}

export interface Schema {
  readonly version: number;
  readonly block: Block;
}

export interface Parameter {
  readonly name: string;
  readonly type: Type;
  readonly allowNull: boolean;
  readonly description: string;
}

export interface FunctionSignature {
  readonly parameters: readonly Parameter[];
  readonly variadic?: Parameter;
  readonly result: Type;
  readonly description: string;
  readonly deprecated: boolean;
}

/** Entries are decoded on first use: a large provider has thousands and a root uses a few. */
export interface Catalog<Entry> {
  /** Sorted. */
  names(): readonly string[];
  get(name: string): Entry | undefined;
}

export interface ProviderSchema {
  readonly protocol: 5 | 6;
  readonly configuration: Block;
  readonly resources: Catalog<Schema>;
  readonly dataSources: Catalog<Schema>;
  readonly ephemerals: Catalog<Schema>;
  readonly functions: Catalog<FunctionSignature>;
  /** The provider wants to plan a destroy before it is applied. */
  readonly plansDestroy: boolean;
}

/** Whether a configuration leaves it to the provider which blocks of this kind there are. */
export function isLeftToProvider({ computed, nesting }: NestedBlock, configured: Value): boolean {
  if (!computed || configured === unknown) return false;
  return configured === null || (nesting !== "single" && [...entriesOf(configured)].length === 0);
}

const blockTypes = new WeakMap<Block, Type>();

/** The object type of a block's values. */
export function typeOfBlock(block: Block): Type {
  let type = blockTypes.get(block);
  if (!type) {
    const attributes = new Map<string, Type>();
    for (const [name, attribute] of block.attributes) attributes.set(name, attribute.type);
    for (const [name, nested] of block.blocks) attributes.set(name, typeOfNestedBlock(nested));
    type = { kind: "object", attributes };
    blockTypes.set(block, type);
  }
  return type;
}

export function typeOfNested({ nesting, block }: Nested): Type {
  const element = typeOfBlock(block);
  return nesting === "single" || nesting === "group" ? element : { kind: nesting, element };
}

/** Blocks with dynamic attributes may differ in type, so a list or map of them travels as a dynamic value. */
function typeOfNestedBlock(nested: NestedBlock): Type {
  const type = typeOfNested(nested);
  return (type.kind === "list" || type.kind === "map") && hasDynamic(type) ? dynamicType : type;
}

const secretNames = new WeakMap<Block, ReadonlySet<string>>();

/** The attributes and blocks of a block that are, or hold, something sensitive or write-only. */
export function secretNamesOf(block: Block): ReadonlySet<string> {
  let names = secretNames.get(block);
  if (!names) {
    const attributes = [...block.attributes].filter(
      ([, { sensitive, writeOnly, nested }]) =>
        sensitive || writeOnly || (nested && secretNamesOf(nested.block).size > 0),
    );
    const blocks = [...block.blocks].filter(([, nested]) => secretNamesOf(nested.block).size > 0);
    names = new Set([...attributes, ...blocks].map(([name]) => name));
    secretNames.set(block, names);
  }
  return names;
}
