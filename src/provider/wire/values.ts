// Between pravo's values and the messages that carry them.
import type { Diagnostic } from "../../model/diagnostic.ts";
import { parseJson } from "../../model/json.ts";
import type { Path } from "../../model/path.ts";
import { typeOfBlock, type Block } from "../../model/schema.ts";
import type { Type } from "../../model/type.ts";
import { isObject, type ObjectValue, type Value } from "../../model/value.ts";
import { packBlocks, unpackBlocks } from "../codec/blocks.ts";
import { nullComputedBlocks } from "../codec/computed-blocks.ts";
import { decodeValue } from "../codec/decode.ts";
import { encodeValue } from "../codec/encode.ts";
import { Mismatch } from "../codec/mismatch.ts";
import { restore } from "../codec/stored.ts";
import { NO_BYTES } from "./message.ts";
import * as wire from "./messages_gen.ts";

export function sendValue(type: Type, value: Value): wire.Encoded {
  return { msgpack: encodeValue(type, value), json: NO_BYTES };
}

export function receiveValue(type: Type, encoded: wire.Encoded | undefined): Value {
  if (encoded?.msgpack.length) return decodeValue(type, encoded.msgpack);
  if (!encoded?.json.length) return null;
  let stored: Value;
  try {
    stored = parseJson(Buffer.from(encoded.json).toString());
  } catch {
    throw new Mismatch("is not JSON");
  }
  // JSON is the rare form, and borrows the type checks of the usual one.
  return decodeValue(type, encodeValue(type, restore(type, stored)));
}

export function sendObject(block: Block, value: ObjectValue | null): wire.Encoded {
  return sendValue(typeOfBlock(block), packBlocks(block, value));
}

export function sendConfiguration(block: Block, value: ObjectValue | null): wire.Encoded {
  return sendValue(typeOfBlock(block), packBlocks(block, nullComputedBlocks(block, value)));
}

export function receiveObject(block: Block, encoded: wire.Encoded | undefined): ObjectValue | null {
  const value = unpackBlocks(block, receiveValue(typeOfBlock(block), encoded));
  if (value === null || isObject(value)) return value;
  throw new Mismatch("is unknown as a whole");
}

/** A copy, so that a few bytes kept in a record do not pin a whole network buffer. */
export function receivePrivate(bytes: Uint8Array): { private?: Uint8Array } {
  return bytes.length > 0 ? { private: new Uint8Array(bytes) } : {};
}

/** A step that names nothing, as some providers send for a set's member, ends the path. */
export function receivePath({ steps }: wire.AttributePath): Path {
  const path: (string | number)[] = [];
  for (const { attributeName, elementKeyString, elementKeyInt } of steps) {
    const step = attributeName ?? elementKeyString ?? elementKeyInt;
    if (step === undefined) break;
    path.push(step);
  }
  return path;
}

export function receiveDiagnostics({ diagnostics }: wire.Diagnostics): Diagnostic[] {
  return diagnostics.map(({ severity, summary, detail, attribute }) => ({
    severity: severity === wire.Severity.WARNING ? "warning" : "error",
    summary,
    ...(detail !== "" && { detail }),
    ...(attribute?.steps.length && { attribute: receivePath(attribute) }),
  }));
}
