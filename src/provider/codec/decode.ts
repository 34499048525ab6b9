import { ExactNumber } from "../../model/number.ts";
import { memberType, type Type } from "../../model/type.ts";
import { distinct, SetValue, unknown, type Value } from "../../model/value.ts";
import { Mismatch } from "./mismatch.ts";
import { parseType, withType } from "./types.ts";

/** Reads msgpack as a value of the given type. Throws Mismatch. */
export function decodeValue(type: Type, bytes: Uint8Array): Value {
  const decoder = new Decoder(bytes);
  const value = decoder.value(type);
  if (!decoder.isAtEnd) throw new Mismatch("is followed by stray bytes");
  return value;
}

class Decoder {
  readonly #buffer: Buffer;
  #position = 0;

  constructor(bytes: Uint8Array) {
    this.#buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get isAtEnd(): boolean {
    return this.#position === this.#buffer.length;
  }

  value(type: Type): Value {
    const tag = this.#unsigned(1);
    if (tag === 0xc0) return null;
    if (this.#skipExtension(tag)) return unknown;
    const value = this.#known(type, tag);
    if (value === undefined) throw Mismatch.expected(type);
    return value;
  }

  #known(type: Type, tag: number): Value | undefined {
    switch (type.kind) {
      case "dynamic":
        return this.#arraySize(tag) === 2 ? this.#dynamic() : undefined;
      case "string":
        return this.#text(tag);
      case "bool":
        return tag === 0xc2 || tag === 0xc3 ? tag === 0xc3 : undefined;
      case "number":
        return this.#number(tag);
      case "list":
      case "set":
      case "tuple":
        return this.#sequence(type, tag);
      case "map":
      case "object":
        return this.#mapping(type, tag);
    }
  }

  #dynamic(): Value {
    let type: Type;
    try {
      type = parseType(Buffer.from(this.#text(this.#unsigned(1)) ?? ""));
    } catch {
      throw new Mismatch("comes with no valid type");
    }
    return withType(type, this.value(type));
  }

  #sequence(type: Type, tag: number): Value | undefined {
    const size = this.#arraySize(tag);
    if (size === undefined || (type.kind === "tuple" && size !== type.elements.length)) return undefined;
    const elements: Value[] = [];
    while (elements.length < size) elements.push(this.#member(type, elements.length));
    return type.kind === "set" ? new SetValue(distinct(elements)) : elements;
  }

  #mapping(type: Type, tag: number): Value | undefined {
    let size = tag >> 4 === 0x8 ? tag & 0xf : this.#size(tag, 0xde, 2);
    if (size === undefined) return undefined;
    const object = new Map<string, Value>();
    for (; size > 0; size--) {
      const key = this.#text(this.#unsigned(1));
      if (key === undefined) return undefined;
      object.set(key, this.#member(type, key));
    }
    if (type.kind === "object" && object.size < type.attributes.size) {
      const missing = [...type.attributes.keys()].filter((name) => !object.has(name));
      throw new Mismatch(`lacks ${missing.join(", ")}`);
    }
    return object;
  }

  #member(container: Type, step: string | number): Value {
    try {
      const type = memberType(container, step);
      if (!type) throw new Mismatch("is not in the schema");
      return this.value(type);
    } catch (error) {
      throw Mismatch.within(step, error);
    }
  }

  #number(tag: number): ExactNumber | undefined {
    const buffer = this.#buffer;
    if (tag < 0x80) return ExactNumber.of(tag);
    if (tag >= 0xe0) return ExactNumber.of(tag - 0x100);
    if (tag === 0xca) return exactFloat(buffer.readFloatBE(this.#take(4)));
    if (tag === 0xcb) return exactFloat(buffer.readDoubleBE(this.#take(8)));
    if (tag === 0xcf) return ExactNumber.of(buffer.readBigUInt64BE(this.#take(8)));
    if (tag === 0xd3) return ExactNumber.of(buffer.readBigInt64BE(this.#take(8)));
    const width = 1 << (tag & 3);
    if (tag >= 0xcc && tag <= 0xce) return ExactNumber.of(this.#unsigned(width));
    if (tag >= 0xd0 && tag <= 0xd2) return ExactNumber.of(buffer.readIntBE(this.#take(width), width));
    return ExactNumber.parse(this.#text(tag) ?? "");
  }

  /** Takes the binary family too. */
  #text(tag: number): string | undefined {
    const size = tag >> 5 === 0x5 ? tag & 0x1f : (this.#size(tag, 0xd9, 1) ?? this.#size(tag, 0xc4, 1));
    return size === undefined ? undefined : this.#buffer.toString("utf8", this.#take(size), this.#position);
  }

  #arraySize(tag: number): number | undefined {
    return tag >> 4 === 0x9 ? tag & 0xf : this.#size(tag, 0xdc, 2);
  }

  /** Every extension means unknown. What it may add about the future value is dropped. */
  #skipExtension(tag: number): boolean {
    const size = tag >= 0xd4 && tag <= 0xd8 ? 1 << (tag - 0xd4) : this.#size(tag, 0xc7, 1);
    if (size !== undefined) this.#take(1 + size);
    return size !== undefined;
  }

  /** A family's tags are consecutive from `first`, and each doubles the width of the length, up to four bytes. */
  #size(tag: number, first: number, firstWidth: number): number | undefined {
    if (tag < first || tag > first + 2) return undefined;
    const width = firstWidth << (tag - first);
    return width <= 4 ? this.#unsigned(width) : undefined;
  }

  #unsigned(width: number): number {
    return this.#buffer.readUIntBE(this.#take(width), width);
  }

  /** Passes over some bytes and says where they began. */
  #take(size: number): number {
    const start = this.#position;
    this.#position += size;
    if (this.#position > this.#buffer.length) throw new Mismatch("is cut short");
    return start;
  }
}

/** Providers compare whole numbers exactly, and fractions by their shortest text. */
function exactFloat(float: number): ExactNumber {
  if (!Number.isFinite(float)) throw new Mismatch("is not a finite number");
  return ExactNumber.of(Number.isInteger(float) ? BigInt(float) : float);
}
