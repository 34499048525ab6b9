/** What must hold of any program. Each law throws if it does not. */
import assert from "node:assert/strict";
import { formatSource } from "../../../src/cue/format/format.ts";
import { type Cursor, type Datum, evaluate } from "../../../src/cue/index.ts";
import { SourceFile } from "../../../src/cue/syntax/source.ts";
import { exported, programOf } from "./outcome.ts";
import { directedProgram, type Plain, wildProgram } from "./programs.ts";
import { Random } from "./random.ts";
import { declarationsOf, rewrite } from "./rewrite.ts";

export interface Law {
  program(seed: number): string;
  /** Says whether the program has a value, without which the law has shown little. */
  check(text: string, seed: number): Promise<boolean>;
}

export function anyProgram(seed: number): string {
  return (seed % 2 === 0 ? directedProgram : wildProgram)(new Random(seed));
}

/** `change` gives the files of a package that must export the same. */
function keepsValue(change: (text: string, random: Random) => string[]): Law {
  return {
    program: anyProgram,
    async check(text, seed) {
      const [files, before] = [change(text, new Random(seed)), await exported(text)];
      assert.deepEqual(
        await exported(...files),
        before,
        `it changes when written as\n${files.join("\n// and\n")}`,
      );
      return before !== "error";
    },
  };
}

const rewritten = (text: string, change: Parameters<typeof rewrite>[1]) =>
  declarationsOf(text).map((declaration) => rewrite(declaration, change));

const input = { n: 2, s: "p", b: true, l: [1, 2], m: { p: 1, q: false } };
const slot = 'input: $kind: "input"\n';
const marks = new Set<object>();

function datumOf(value: Plain): Datum {
  if (value === null) return { kind: "null", marks };
  if (typeof value === "boolean") return { kind: "bool", value, marks };
  if (typeof value === "number") return { kind: "int", text: String(value), marks };
  if (typeof value === "string") return { kind: "string", value, marks };
  if (Array.isArray(value)) return { kind: "list", items: value.map(datumOf), marks };
  const fields = new Map(Object.entries(value).map(([label, item]) => [label, datumOf(item)]));
  return { kind: "struct", fields, marks };
}

/** One line for each thing that a host could rely on. */
function facts(cursor: Cursor): string[] {
  const shape = cursor.shape();
  const fact = (text: unknown) => `${cursor.path.join(".")} is ${text}`;
  const below = (label: string | number) => facts(cursor.child(label)!);
  if (shape.kind === "unknown") return [];
  if (shape.kind === "list")
    return [
      fact(`${shape.length} long`),
      ...Array.from({ length: shape.length }, (_, index) => below(index)).flat(),
    ];
  if (shape.kind === "struct") {
    return [
      ...(shape.unfinished ? [] : [fact(`{${shape.labels.toSorted()}}`)]),
      ...shape.labels.flatMap(below),
    ];
  }
  return [fact("value" in shape ? JSON.stringify(shape.value) : "text" in shape ? shape.text : shape.kind)];
}

const knownStaysKnown: Law = {
  program: (seed) =>
    directedProgram(
      new Random(seed),
      Object.entries(input).map(([label, value]) => [`input.${label}`, value]),
    ),
  async check(text) {
    const written = await exported(`${text}input: ${JSON.stringify(input)}\n`);
    if (written === "error") return false;
    const nothing = () => undefined;
    const host = {
      slotField: "$kind",
      markSlot: () => ({}),
      provisional: nothing,
      markWhole: nothing,
      markTag: nothing,
    };
    const evaluation = await evaluate(programOf(text + slot), { host });
    const { root } = evaluation;
    const known = () => facts(root).filter((fact) => !fact.startsWith("input"));
    const before = known();
    assert.deepEqual(root.validate({ concrete: true }), [], "an unknown is no error");
    evaluation.supply(root.child("input")!.slot()!, datumOf(input));
    const after = known();
    assert.deepEqual(
      before.filter((fact) => !after.includes(fact)),
      [],
      "what was known changed",
    );
    const plain = await evaluate(programOf(`${text}input: ${JSON.stringify(input)}\n`));
    const expected = facts(plain.root).filter((fact) => !fact.startsWith("input"));
    assert.deepEqual(after.toSorted(), expected.toSorted(), "supplying differs from writing the value");
    return after.length > before.length;
  },
};

export const laws: Record<string, Law> = {
  "declarations can come in any order": keepsValue((text, random) => [
    random
      .shuffled(
        rewritten(text, (node, children) =>
          node.kind === "struct" ? `{${random.shuffled(children).join(", ")}}` : undefined,
        ),
      )
      .join("\n"),
  ]),
  "declarations can be spread over files in any order": keepsValue((text, random) =>
    random.shuffled(rewritten(text, () => undefined)).map((declaration) => `package p\n${declaration}`),
  ),
  "unification is commutative": keepsValue((text) => [
    rewritten(text, (node, [left, right]) =>
      node.kind === "binary" && node.operator === "&" ? `(${right}) & (${left})` : undefined,
    ).join("\n"),
  ]),
  // Declaring a definition again is no unification of two closed values: its disjuncts may then combine.
  "unification is idempotent": keepsValue((text) => [text + text.replace(/^#.*/gm, "")]),
  "formatting keeps the value and is idempotent": keepsValue((text) => {
    const format = (source: string) => formatSource(new SourceFile("in.cue", source));
    const formatted = format(text.replaceAll("{", "{\n"));
    assert.equal(format(formatted), formatted);
    return [formatted];
  }),
  "what is known beside an unknown stays the same once it is supplied": knownStaysKnown,
};
