import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { attribute, block, nested } from "../../examples/provider-kit/schema.ts";
import { formatJson, parseJson } from "../../src/model/json.ts";
import { ExactNumber } from "../../src/model/number.ts";
import { typeOfBlock } from "../../src/model/schema.ts";
import {
  boolType,
  dynamicType,
  numberType,
  stringType,
  typeFromJson,
  type Type,
} from "../../src/model/type.ts";
import { distinct, DynamicValue, equalValues, SetValue, unknown, type Value } from "../../src/model/value.ts";
import { decodeValue } from "../../src/provider/codec/decode.ts";
import { encodeValue } from "../../src/provider/codec/encode.ts";
import { Mismatch } from "../../src/provider/codec/mismatch.ts";
import { fromStored, toStored, toStoredUntyped } from "../../src/provider/codec/stored.ts";
import { receiveObject, receiveValue, sendObject } from "../../src/provider/wire/values.ts";
import { object, set, value } from "../lifecycle/values.ts";

const seeded = { seed: 7, numRuns: 300 };
const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");
const decodeHex = (type: Type, text: string) => decodeValue(type, Buffer.from(text, "hex"));

const keys = fc.oneof(fc.constantFrom("__proto__", "", "value", "type"), fc.string({ maxLength: 3 }));
const mapOf = <Member>(members: fc.Arbitrary<Member>) =>
  fc.array(fc.tuple(keys, members), { maxLength: 3 }).map((entries) => new Map(entries));

function types(depth: number): fc.Arbitrary<Type> {
  const leaves = fc.constantFrom(stringType, numberType, boolType, dynamicType);
  if (depth === 0) return leaves;
  const inner = types(depth - 1);
  return fc.oneof(
    leaves,
    fc.record({ kind: fc.constantFrom("list", "set", "map"), element: inner }, { noNullPrototype: true }),
    fc.array(inner, { maxLength: 3 }).map((elements): Type => ({ kind: "tuple", elements })),
    mapOf(inner).map((attributes): Type => ({ kind: "object", attributes })),
  );
}

const numbers = fc
  .oneof(
    fc.integer(),
    fc.bigInt(-(2n ** 70n), 2n ** 70n),
    fc.constantFrom(2n ** 63n, 2n ** 63n - 1n, -(2n ** 63n), -(2n ** 63n) - 1n, 2n ** 32n, 2n ** 53n + 1n),
    fc.tuple(fc.bigInt(), fc.integer({ min: -400, max: 400 })).map(([digits, power]) => `${digits}e${power}`),
  )
  .map((number) => ExactNumber.of(number));

function values(type: Type, absent: readonly Value[]): fc.Arbitrary<Value> {
  return fc.oneof(fc.constantFrom(...absent), { arbitrary: present(type, absent), weight: 6 });
}

function present(type: Type, absent: readonly Value[]): fc.Arbitrary<Value> {
  switch (type.kind) {
    case "string":
      return fc.oneof(fc.string({ unit: "binary" }), fc.constant(`\ufeff${"x".repeat(300)}`));
    case "number":
      return numbers;
    case "bool":
      return fc.boolean();
    case "dynamic":
      return types(1)
        .filter(({ kind }) => kind !== "dynamic")
        .chain((actual) => present(actual, absent).map((inner) => new DynamicValue(actual, inner)));
    case "list":
      return fc.array(values(type.element, absent), { maxLength: 4 });
    case "set":
      return fc
        .array(values(type.element, absent), { maxLength: 4 })
        .map((all) => new SetValue(distinct(all)));
    case "map":
      return mapOf(values(type.element, absent));
    case "tuple":
      return fc.tuple(...type.elements.map((element) => values(element, absent)));
    case "object":
      return fc
        .tuple(
          ...[...type.attributes].map(([name, each]) => fc.tuple(fc.constant(name), values(each, absent))),
        )
        .map((entries) => new Map(entries));
  }
}

const typed = (absent: readonly Value[]) =>
  types(3).chain((type) => fc.tuple(fc.constant(type), values(type, absent)));

describe("msgpack", () => {
  test("every value comes back as it went", () => {
    const property = fc.property(typed([null, unknown]), ([type, given]) => {
      expect(decodeValue(type, encodeValue(type, given))).toEqual(given);
    });
    fc.assert(property, seeded);
  });

  test("a bare value at a dynamic position finds its own type", () => {
    const property = fc.property(fc.json(), (json) => {
      const given = parseJson(json);
      expect(equalValues(decodeValue(dynamicType, encodeValue(dynamicType, given)), given)).toBe(true);
    });
    fc.assert(property, seeded);
    expect(
      decodeValue(dynamicType, encodeValue(dynamicType, object({ a: [1, unknown], b: set("x") }))),
    ).toEqual(
      new DynamicValue(
        typeFromJson(["object", { a: ["tuple", ["number", "dynamic"]], b: ["set", "string"] }]),
        object({ a: [1, unknown], b: set("x") }),
      ),
    );
  });

  test("damaged bytes give a value or a Mismatch, and nothing else", () => {
    const property = fc.property(typed([null]), fc.nat(), fc.nat(255), ([type, given], position, byte) => {
      const bytes = Buffer.from(encodeValue(type, given));
      expect(() => decodeValue(type, bytes.subarray(0, -1))).toThrow(Mismatch);
      bytes[position % bytes.length] = byte;
      try {
        decodeValue(type, bytes);
      } catch (error) {
        expect(error).toBeInstanceOf(Mismatch);
      }
    });
    fc.assert(property, seeded);
  });

  test.each([15, 16, 31, 32, 255, 256, 65_535, 65_536])("a length of %i is framed", (length) => {
    const type = typeFromJson(["tuple", ["string", ["list", "bool"], ["map", "bool"]]]);
    const flags = Array.from({ length }, () => true);
    const given = ["x".repeat(length), flags, new Map(flags.map((flag, index) => [String(index), flag]))];
    expect(equalValues(decodeValue(type, encodeValue(type, given)), given)).toBe(true);
  });

  test.each([
    ["ff", "-1"],
    ["ccff", "255"],
    ["cd0100", "256"],
    ["d080", "-128"],
    ["d18000", "-32768"],
    ["d280000000", "-2147483648"],
    ["cfffffffffffffffff", "18446744073709551615"],
    ["ca3fc00000", "1.5"],
    ["cb3fb999999999999a", "0.1"],
    ["cb4450000000000000", "1180591620717411303424"],
    ["a431653330", `1${"0".repeat(30)}`],
  ])("the number %s is %s", (bytes, text) => {
    expect(String(decodeHex(numberType, bytes))).toBe(text);
  });

  test("unknowns, dynamic values and absent attributes have their wire forms", () => {
    expect(hex(encodeValue(dynamicType, unknown))).toBe("d40000");
    expect(decodeHex(stringType, "c7030c8101c2")).toBe(unknown);
    expect(hex(encodeValue(dynamicType, true))).toBe(`92c406${hex(Buffer.from('"bool"'))}c3`);
    expect(hex(encodeValue(typeFromJson(["object", { a: "string" }]), new Map()))).toBe("81a161c0");
  });

  test("a set loses known repeats only", () => {
    const type = typeFromJson(["set", "string"]);
    expect(decodeValue(type, encodeValue(type, ["a", "a", unknown, unknown]))).toEqual(
      set("a", unknown, unknown),
    );
  });

  test.each([
    ["81a161c3", "a is not a number"],
    ["81a161cb7ff0000000000000", "a is not a finite number"],
    ["81a16201", "b is not in the schema"],
    ["80", "the value lacks a"],
  ])("%s is refused: %s", (bytes, description) => {
    expect.assertions(1);
    try {
      decodeHex(typeFromJson(["object", { a: "number" }]), bytes);
    } catch (error) {
      expect((error as Mismatch).describe()).toBe(description);
    }
  });

  test("an answer in JSON is taken too", () => {
    const json = Buffer.from("[9007199254740993]");
    const received = receiveValue(typeFromJson(["set", "number"]), { json, msgpack: new Uint8Array() });
    expect(received).toEqual(set(9007199254740993n));
  });
});

describe("blocks with dynamic attributes", () => {
  const members = {
    any: attribute(dynamicType, "optional"),
    tags: attribute(typeFromJson(["set", "string"]), "optional"),
  };
  const schema = block({ list: nested("list", members), map: nested("map", members) });
  const given = object({
    list: [
      { any: new DynamicValue(typeFromJson(["list", "number"]), value([1])), tags: set() },
      { any: null, tags: null },
    ],
    map: { k: { any: new DynamicValue(stringType, "x"), tags: set("t") } },
  });

  test("travel as a tuple of objects with the schema's types", () => {
    const sent = decodeValue(typeOfBlock(schema), sendObject(schema, given).msgpack) as Map<
      string,
      DynamicValue
    >;
    const element = (any: unknown) => ["object", { any, tags: ["set", "string"] }];
    expect(sent.get("list")!.type).toEqual(
      typeFromJson(["tuple", [element(["list", "number"]), element("dynamic")]]),
    );
  });

  test("come back as a plain list and map, from the wire and from JSON", () => {
    expect(receiveObject(schema, sendObject(schema, given))).toEqual(given);
    expect(fromStored(schema, parseJson(formatJson(toStored(schema, given))))).toEqual(given);
  });
});

describe("stored JSON", () => {
  test("every known value comes back as it went", () => {
    const property = fc.property(typed([null]), ([type, member]) => {
      const schema = block({ member: attribute(type, "optional") });
      const given = new Map([["member", member]]);
      expect(fromStored(schema, parseJson(formatJson(toStored(schema, given))))).toEqual(given);
    });
    fc.assert(property, seeded);
  });

  test("dynamic positions are wrapped, and lost attributes go only where the schema is known", () => {
    const schema = block({ any: attribute(dynamicType, "optional"), inner: nested("list", {}) });
    const given = object({ any: new DynamicValue(stringType, "x"), inner: [{ lost: 1 }], lost: 2 });
    const wrapped = '"any":{"type":"string","value":"x"}';
    expect(formatJson(toStored(schema, given))).toBe(`{${wrapped},"inner":[{}]}`);
    expect(formatJson(toStored(schema, object({ any: "x" })))).toBe(`{${wrapped}}`);
    expect(formatJson(toStoredUntyped(given))).toBe(`{${wrapped},"inner":[{"lost":1}],"lost":2}`);
  });
});
