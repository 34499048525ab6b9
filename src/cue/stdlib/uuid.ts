import { createHash } from "node:crypto";
import { magnitude } from "../number/decimal.ts";
import type { Builtin } from "./builtin.ts";
import { constants, definePackage, fail, func, predicate, struct } from "./define.ts";
import { bytes, integer, refine, string } from "./parameters.ts";
import { quote } from "./strconv/quote.ts";

const URN_PREFIX = "urn:uuid:";

function parse(text: string): Buffer {
  const length = Buffer.byteLength(text);
  if (![32, 36, 38, 45].includes(length)) fail(`invalid UUID length: ${length}`);
  const prefix = length === 45 ? text.slice(0, URN_PREFIX.length) : "";
  if (prefix && prefix.toLowerCase() !== URN_PREFIX) fail(`invalid urn prefix: ${quote(prefix)}`);
  const bare = length === 38 ? text.slice(1, -1) : text.slice(prefix.length);
  const form = length === 32 ? /^[\da-f]{32}$/i : /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
  return form.test(bare) ? Buffer.from(bare.replaceAll("-", ""), "hex") : fail("invalid UUID format");
}

function hyphenate(hex: string): string {
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

const uuid = refine(string, parse);

function nameBased(algorithm: string, version: number): Builtin {
  return func([uuid, bytes], (namespace, name) => {
    const hash = createHash(algorithm).update(namespace).update(name).digest();
    hash[6] = (hash.readUInt8(6) & 0x0f) | (version << 4);
    hash[8] = (hash.readUInt8(8) & 0x3f) | 0x80;
    return hyphenate(hash.toString("hex", 0, 16));
  });
}

const VARIANTS = { Invalid: 0n, RFC4122: 1n, Reserved: 2n, Microsoft: 3n, Future: 4n };

export const members = definePackage({
  ...constants({
    ns: struct({
      DNS: "6ba7b810-9dad-11d1-80b4-00c04fd430c8",
      URL: "6ba7b811-9dad-11d1-80b4-00c04fd430c8",
      OID: "6ba7b812-9dad-11d1-80b4-00c04fd430c8",
      X500: "6ba7b814-9dad-11d1-80b4-00c04fd430c8",
      Nil: "00000000-0000-0000-0000-000000000000",
    }),
    variants: struct(VARIANTS),
  }),
  Valid: predicate([uuid], () => true),
  Parse: func([uuid], (id) => hyphenate(id.toString("hex"))),
  URN: func([uuid], (id) => URN_PREFIX + hyphenate(id.toString("hex"))),
  FromInt: func([integer], (value) => {
    const hex = magnitude(value).toString(16).padStart(32, "0");
    return hex.length > 32 ? fail(`invalid UUID (got ${Math.ceil(hex.length / 2)} bytes)`) : hyphenate(hex);
  }),
  // The reference implementation takes the bytes of the text, so this is not the inverse of FromInt.
  ToInt: func([string], (text) => BigInt(`0x0${Buffer.from(text).toString("hex")}`)),
  Version: func([uuid], (id) => BigInt(id.readUInt8(6) >> 4)),
  Variant: func([uuid], (id) => {
    const octet = id.readUInt8(8);
    if (octet < 0xc0) return octet < 0x80 ? VARIANTS.Reserved : VARIANTS.RFC4122;
    return octet < 0xe0 ? VARIANTS.Microsoft : VARIANTS.Future;
  }),
  MD5: nameBased("md5", 3),
  SHA1: nameBased("sha1", 5),
});
