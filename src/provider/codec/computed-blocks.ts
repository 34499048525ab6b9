// A provider fills in only what is null, and a configuration has no way to make a collection of blocks null.
import { isLeftToProvider, type Block } from "../../model/schema.ts";
import { mapMembers, type Value } from "../../model/value.ts";
import { mapBlocks } from "./blocks.ts";

/** A configuration with null for each computed block that it leaves out. */
export function nullComputedBlocks(block: Block, configuration: Value): Value {
  if (block.blocks.size === 0) return configuration;
  return mapMembers(configuration, (member, name) => {
    const nested = block.blocks.get(String(name));
    if (!nested) return member;
    return isLeftToProvider(nested, member) ? null : mapBlocks(nested, member, nullComputedBlocks);
  });
}
