// Shorthand for writing a provider's schema, and its way onto the wire.
import {
  typeOfNested,
  type Attribute,
  type Block,
  type NestedBlock,
  type Nesting,
} from "../../src/model/schema.ts";
import type { Type } from "../../src/model/type.ts";
import { formatType } from "../../src/provider/codec/types.ts";
import { encodeMessage, NO_BYTES } from "../../src/provider/wire/message.ts";
import * as wire from "../../src/provider/wire/messages_gen.ts";
import { NESTING_MODES } from "../../src/provider/wire/schema.ts";

type Flag = "required" | "optional" | "computed" | "sensitive" | "writeOnly";

/** Given `nested(...)` in place of a type, it is a nested attribute. */
export function attribute(shape: Type | NestedBlock, ...flags: Flag[]): Attribute {
  const has = (flag: Flag): boolean => flags.includes(flag);
  return {
    ...("kind" in shape ? { type: shape } : { type: typeOfNested(shape), nested: shape }),
    required: has("required"),
    optional: has("optional"),
    computed: has("computed"),
    sensitive: has("sensitive"),
    writeOnly: has("writeOnly"),
    deprecated: false,
    description: "",
  };
}

type Members = Readonly<Record<string, Attribute | NestedBlock>>;

export function block(members: Members): Block {
  const attributes = new Map<string, Attribute>();
  const blocks = new Map<string, NestedBlock>();
  for (const [name, member] of Object.entries(members)) {
    if ("nesting" in member) blocks.set(name, member);
    else attributes.set(name, member);
  }
  return { attributes, blocks, description: "", deprecated: false };
}

export function nested(nesting: Nesting, members: Members, flag?: "computed"): NestedBlock {
  return { nesting, block: block(members), minItems: 0, maxItems: 0, computed: flag === "computed" };
}

export function sendSchema(schema: Block, version = 0): Uint8Array {
  return encodeMessage(wire.Schema, { version, block: sendBlock(schema) });
}

export function sendType(type: Type): Uint8Array {
  return Buffer.from(formatType(type));
}

function sendBlock({ attributes, blocks, description, deprecated }: Block, computed = false): wire.Block {
  return {
    attributes: [...attributes].map((entry) => encodeMessage(wire.Attribute, sendAttribute(entry))),
    blockTypes: [...blocks].map(([typeName, each]) => ({
      ...each,
      typeName,
      block: sendBlock(each.block, each.computed),
      nesting: NESTING_MODES[each.nesting],
    })),
    description,
    deprecated,
    computed,
  };
}

function sendAttribute([name, { type, nested: inner, ...traits }]: [string, Attribute]): wire.Attribute {
  if (!inner) return { name, type: sendType(type), ...traits };
  const attributes = [...inner.block.attributes].map(sendAttribute);
  return {
    name,
    type: NO_BYTES,
    nestedType: { attributes, nesting: NESTING_MODES[inner.nesting] },
    ...traits,
  };
}
