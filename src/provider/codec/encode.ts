import { ExactNumber } from "../../model/number.ts";
import { counted } from "../../model/text.ts";
import { memberType, type Type } from "../../model/type.ts";
import {
  distinct,
  elementsOf,
  isObject,
  unknown,
  unwrap,
  type ObjectValue,
  type Value,
} from "../../model/value.ts";
import { Mismatch } from "./mismatch.ts";
import { formatType, inferType } from "./types.ts";

/** The msgpack form of a value. Attributes that an object lacks travel as null. Throws Mismatch. */
export function encodeValue(type: Type, value: Value): Uint8Array {
  const encoder = new Encoder();
  encoder.value(type, value);
  return encoder.finish();
}

/** How msgpack announces a length: inside the first byte while it is small, else in 1, 2 or 4 more. */
interface Family {
  readonly inline: number;
  readonly inlineLimit: number;
  readonly byte?: number;
  readonly word: number;
}

const STRING: Family = { inline: 0xa0, inlineLimit: 32, byte: 0xd9, word: 0xda };
const BINARY: Family = { inline: 0, inlineLimit: 0, byte: 0xc4, word: 0xc5 };
const ARRAY: Family = { inline: 0x90, inlineLimit: 16, word: 0xdc };
const MAP: Family = { inline: 0x80, inlineLimit: 16, word: 0xde };

class Encoder {
  #buffer = Buffer.allocUnsafe(512);
  #length = 0;

  finish(): Uint8Array {
    return this.#buffer.subarray(0, this.#length);
  }

  value(type: Type, value: Value): void {
    const plain = unwrap(value);
    if (plain === null) return this.#tagged(0xc0);
    if (plain === unknown) return this.#tagged(0xd4, 2, 0);
    switch (type.kind) {
      case "dynamic": {
        const actual = inferType(value);
        this.#header(ARRAY, 2);
        this.#text(BINARY, formatType(actual));
        return this.value(actual, plain);
      }
      case "string":
        if (typeof plain === "string") return this.#text(STRING, plain);
        break;
      case "bool":
        if (typeof plain === "boolean") return this.#tagged(plain ? 0xc3 : 0xc2);
        break;
      case "number":
        if (plain instanceof ExactNumber) return this.#number(plain);
        break;
      case "list":
      case "set":
      case "tuple": {
        const elements = elementsOf(plain);
        if (elements) return this.#sequence(type, elements);
        break;
      }
      case "map":
      case "object":
        if (isObject(plain)) return this.#mapping(type, plain);
    }
    throw Mismatch.expected(type);
  }

  #sequence(type: Type, given: readonly Value[]): void {
    if (type.kind === "tuple" && type.elements.length !== given.length) {
      throw new Mismatch(`does not have ${counted(type.elements.length, "element")}`);
    }
    const elements = type.kind === "set" ? distinct(given) : given;
    this.#header(ARRAY, elements.length);
    elements.forEach((element, index) => this.#member(type, index, element));
  }

  #mapping(type: Type, object: ObjectValue): void {
    const keys = type.kind === "object" ? type.attributes : object;
    for (const [key, member] of object) if (!keys.has(key)) this.#member(type, key, member);
    this.#header(MAP, keys.size);
    for (const key of keys.keys()) {
      this.#text(STRING, key);
      this.#member(type, key, object.get(key) ?? null);
    }
  }

  #member(container: Type, step: string | number, value: Value): void {
    try {
      const type = memberType(container, step);
      if (!type) throw new Mismatch("is not in the schema");
      this.value(type, value);
    } catch (error) {
      throw Mismatch.within(step, error);
    }
  }

  /** Whatever is not a 64-bit integer travels as decimal text, which loses nothing. */
  #number({ text }: ExactNumber): void {
    if (!/^-?\d{1,19}$/.test(text)) return this.#text(STRING, text);
    const small = Number(text);
    if (small >= 0 && small < 0x80) return this.#tagged(small);
    if (small >= 0 && small < 2 ** 32) return this.#tagged(0xce, 4, small);
    const integer = BigInt(text);
    if (BigInt.asIntN(64, integer) !== integer) return this.#text(STRING, text);
    this.#tagged(0xd3);
    this.#reserve(8);
    this.#length = this.#buffer.writeBigInt64BE(integer, this.#length);
  }

  #text(family: Family, text: string): void {
    const size = Buffer.byteLength(text);
    this.#header(family, size);
    this.#reserve(size);
    this.#length += this.#buffer.write(text, this.#length);
  }

  #header(family: Family, size: number): void {
    if (size < family.inlineLimit) this.#tagged(family.inline + size);
    else if (size < 0x100 && family.byte) this.#tagged(family.byte, 1, size);
    else if (size < 0x10000) this.#tagged(family.word, 2, size);
    else this.#tagged(family.word + 1, 4, size);
  }

  #tagged(tag: number, width = 0, payload = 0): void {
    this.#reserve(1 + width);
    this.#buffer[this.#length++] = tag;
    if (width > 0) this.#length = this.#buffer.writeUIntBE(payload, this.#length, width);
  }

  #reserve(size: number): void {
    if (this.#length + size <= this.#buffer.length) return;
    const larger = Buffer.allocUnsafe(2 * (this.#length + size));
    this.#buffer.copy(larger, 0, 0, this.#length);
    this.#buffer = larger;
  }
}
