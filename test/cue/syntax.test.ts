import { describe, expect, test } from "vitest";
import { CueError } from "../../src/cue/error.ts";
import { decodeSource } from "../../src/cue/syntax/decode.ts";
import { parseExpression, parseFile } from "../../src/cue/syntax/parser.ts";
import { quote, quoteBytes, quoteLabel } from "../../src/cue/syntax/quote.ts";
import { SourceFile, textOf } from "../../src/cue/syntax/source.ts";
import { walk } from "../../src/cue/syntax/walk.ts";
import { Random } from "./fuzz/random.ts";
import { checkSyntax, mutate, tour, treeOf } from "./fuzz/syntax.ts";

function refusal(input: string | Uint8Array) {
  try {
    parseFile(decodeSource("a.cue", Buffer.from(input)));
  } catch (error) {
    if (!(error instanceof CueError)) throw error;
    const { message, positions } = error.problems[0]!;
    return `${positions[0]!.line}:${positions[0]!.column} ${message}`;
  }
  return "accepted";
}

function bracketed(node): string {
  if (node.kind === "binary") return `(${bracketed(node.left)} ${node.operator} ${bracketed(node.right)})`;
  return node.kind === "unary" ? `(${node.operator}${bracketed(node.operand)})` : textOf(node);
}

describe("literals", () => {
  test.each([
    ["1_000", "int", "1000"],
    ["0xBad_Face", "int", "195951310"],
    ["0o755", "int", "493"],
    ["0b101", "int", "5"],
    ["1.5G", "int", "1500000000"],
    [".5Ki", "int", "512"],
    ["170141183460469231731687303715884105727", "int", "170141183460469231731687303715884105727"],
    ["072.40", "float", "72.40"],
    [".25", "float", "0.25"],
    ["1.E+3", "float", "1e+3"],
  ])("%s is the %s %s", (source, kind, text) => {
    expect(parseExpression(source)).toMatchObject({ kind, text });
  });

  test.each([
    [String.raw`"a\tb\u00e9\U0001F600\/\""`, 'a\tbé😀/"'],
    [String.raw`"\ud83d\ude00"`, "😀"],
    [String.raw`##"a"#\n\##n"##`, 'a"#\\n\n'],
    ['"""\n\t\ta\n\n\t\t "b"\n\t\t"""', 'a\n\n "b"'],
    ['"""\n\ta\n\n\t"""', "a\n"],
    ['"""\n"""', ""],
    [String.raw`'\xff\101é'`, Uint8Array.of(0xff, 65, 0xc3, 0xa9)],
  ])("%s is decoded", (source, value) => {
    expect(parseExpression(source)).toMatchObject({ value });
  });

  test("the lines of an interpolated string shed the indentation of its closing quotes", () => {
    expect(parseExpression('"""\n  a \\(f(")"))\n   \\(b)\n  """')).toMatchObject({
      parts: [{ value: "a " }, { kind: "call" }, { value: "\n " }, { name: "b" }, { value: "" }],
    });
  });

  test("quoting gives text that reads back the same, with no control character in it", () => {
    const random = new Random(1);
    for (let run = 0; run < 300; run++) {
      const bytes = Uint8Array.from(random.several(0, 8, () => random.below(256)));
      const text = random
        .several(0, 8, () => random.pick(Array.from("\\(\"'#\n\0\x1b\x9b\u202eé😀 a")))
        .join("");
      expect(parseExpression(quoteBytes(bytes))).toMatchObject({ value: bytes });
      expect(parseExpression(quote(text))).toMatchObject({ value: text });
      expect(quote(text) + quoteBytes(bytes)).not.toMatch(/\p{C}/u);
    }
    expect(["a1", "é", "$a", "_a", "#a", "a-b", ""].map(quoteLabel).join(" ")).toBe(
      'a1 é $a "_a" "#a" "a-b" ""',
    );
  });
});

describe("grammar", () => {
  test.each([
    ["a | b & c || d && e == f + g * -h", "(a | (b & (c || (d && (e == (f + (g * (-h))))))))"],
    ["a - b - c", "((a - b) - c)"],
    ["*a.b | >=1 & !~x", "((*a.b) | ((>=1) & (!~x)))"],
  ])("%s groups as %s", (source, grouped) => {
    expect(bracketed(parseExpression(source))).toBe(grouped);
  });

  test("keywords can name fields", () => {
    const names = ["package", "import", "for", "if", "let", "in", "null", "true"];
    for (const mark of ["", "?", "!"]) {
      const file = parseFile(new SourceFile("a.cue", names.map((name) => `${name}${mark}: 1`).join("\n")));
      expect(file.declarations).toMatchObject(names.map((name) => ({ kind: "field", label: { name } })));
    }
  });

  test("an alias belongs to the label, the value or the pattern that it is written on", () => {
    expect(treeOf("A=a: B=b: [C=string]: D={}")).toMatchObject({
      declarations: [
        {
          alias: { name: "A" },
          value: {
            declarations: [
              {
                alias: { name: "B" },
                value: { declarations: [{ label: { alias: { name: "C" } }, valueAlias: { name: "D" } }] },
              },
            ],
          },
        },
      ],
    });
  });

  test.each([
    ["a: 1 b: 2", "1:6 missing ',' in struct literal"],
    ["a: {b: 1", "1:9 expected '}', found 'EOF'"],
    ["a: [1\n2]", "1:6 missing ',' before newline in list literal"],
    ["a: (1\n)", "1:6 expected ')', found newline"],
    ['a: "abc', "1:4 string literal not terminated"],
    ['a: "\\d"', "1:6 unknown escape sequence"],
    ['a: "\\xff"', "1:6 invalid string: invalid syntax"],
    ['a: "\\ud800"', "1:6 invalid string: unmatched surrogate pair"],
    ['a: """\n  a\n b\n  """', "3:1 invalid string: invalid whitespace"],
    ["a: 0755", "1:4 illegal integer number"],
    ["a: 1.0005K", "1:4 number cannot be represented as int"],
    ["a: “x”", "1:4 illegal character U+201C '“'"],
    ["a: \x1b[2J", "1:4 illegal character U+001B"],
    ["a = 1", '1:1 pre-v0.2 alias; use "let X = expr" instead'],
    ["a: [X=1]", "1:5 alias values not allowed in this position"],
    ["[a, b]: 1", "1:1 square bracket must have exactly one element"],
    ["__a: 1", "1:1 identifiers starting with '__' are reserved"],
    ["a: 1 @b(c]", "1:10 unexpected ']'"],
    ['a: 1\nimport "list"', "2:8 expected label or ':', found 'STRING'"],
    ['import "a b"', '1:8 invalid import path: "a b"'],
    ["if a {} else {}", "1:9 else requires @experiment(try)"],
    ["@experiment(try)\na: 1", '1:1 experiment "try" is not supported'],
  ])("%j is refused", (source, expected) => {
    expect(refusal(source)).toBe(expected);
  });

  test("damaged text is either refused with a position or formatted without loss", () => {
    const parsed = Array.from({ length: 2000 }, (_, seed) => checkSyntax(mutate(new Random(seed), tour)));
    expect(parsed.filter(Boolean).length).toBeGreaterThan(100);
  });
});

describe("files as people save them", () => {
  test.each([
    ["CRLF", tour.replaceAll("\n", "\r\n")],
    ["a byte order mark", `\uFEFF${tour}`],
    ["no final newline", tour.trimEnd()],
  ])("%s changes nothing", (_, text) => {
    expect(treeOf(decodeSource("a.cue", Buffer.from(text)).text)).toEqual(treeOf(tour));
  });

  test("lines that end in CR alone are not taken for one long comment", () => {
    expect(refusal("package p // shop\ra: 1\r")).toBe("1:18 lines end in CR alone");
  });

  test("other encodings are refused", () => {
    expect(refusal(Buffer.from("a: 1", "utf16le"))).toBe("1:1 illegal character NUL");
    expect(refusal(Buffer.from("a: 1", "utf16le").swap16())).toBe("1:1 illegal character NUL");
    expect(refusal(Buffer.from("fffe000061000000", "hex"))).toBe("1:1 illegal character NUL");
    expect(refusal(Buffer.from('a: 1\nb: "café"', "latin1"))).toBe("2:8 illegal UTF-8 encoding");
  });
});

describe("limits", () => {
  test.each(["[", "{", "(", "-", "b: ", '"\\(', "f(", "{if true ", "b.", "[0]"])(
    "endless %j is refused with its position",
    (opener) => {
      expect(refusal(`a: ${opener.repeat(100_000)}`)).toMatch(
        /^1:\d+ nesting is deeper than the limit of 500 levels$/,
      );
    },
  );

  test("suffixes nest across parentheses, but not across neighbours", () => {
    const chain = ".b".repeat(300);
    expect(refusal(`a: (b${chain} + 1)${chain}`)).toMatch(/nesting is deeper/);
    expect(parseExpression(`[b${chain}, b${chain}]`)).toMatchObject({ elements: { length: 2 } });
  });

  test("a literal of many pieces keeps them all", () => {
    const [written, meant] = ["é😀\\n".repeat(5000), "é😀\n".repeat(5000)];
    expect(parseExpression(`"${written}"`)).toMatchObject({ value: meant });
    expect(parseExpression(`'\\x00${written}'`)).toMatchObject({
      value: new TextEncoder().encode(`\0${meant}`),
    });
  });

  test("a file cannot be endless", () => {
    expect(refusal(Buffer.alloc(2 ** 27 + 1))).toBe("1:1 file is larger than the limit of 128 MiB");
    expect(refusal(`a: [${"1,".repeat(2_500_000)}]`)).toMatch(
      /^1:\d+ file has more than the limit of 5000000 tokens$/,
    );
  });

  test("a number cannot be endless", () => {
    expect(refusal(`a: ${"9".repeat(10_001)}`)).toBe(
      "1:4 number is longer than the limit of 10000 characters",
    );
  });

  test("a chain of operators can be of any length", () => {
    let operands = 0;
    walk([parseExpression(Array(50_000).fill("1").join(" | "))], undefined, (node) => {
      if (node.kind === "int") operands++;
    });
    expect(operands).toBe(50_000);
  });
});

describe("lazy parsing", () => {
  const generated = (body: string) =>
    `#P: {\n\t#R: {\n\t\ta: {\n\t\t\tb: {\n\t\t\t\t${body}\n\t\t\t}\n\t\t}\n\t\tc: 1\n\t}\n}\n`;
  const types = (text: string, lazy: boolean) =>
    parseFile(new SourceFile("a.cue", text), { lazy }).declarations[0].value.declarations[0].value
      .declarations;

  test("gives the same declarations", () => {
    const [lazy, eager] = [true, false].map((mode) => types(generated("x: int"), mode));
    expect(lazy[0].value.lazy).toBe(true);
    expect(lazy).toMatchObject(eager);
  });

  test("looks into a definition only when it is read", () => {
    const [broken, next] = types(generated("x: )"), true);
    expect(next.label.name).toBe("c");
    expect(() => broken.value.declarations).toThrow("expected operand, found ')'");
  });
});
