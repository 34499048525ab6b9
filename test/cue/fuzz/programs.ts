/** Random CUE programs. */
import type { Random } from "./random.ts";

export type Plain = null | boolean | number | string | Plain[] | { [label: string]: Plain };

/** An expression in scope, and the value that it has or admits. */
type Known = readonly [expression: string, value: Plain];

const labels = ["p", "q", "r"];
const show = (value: Plain): string => JSON.stringify(value);
const isStruct = (value: Plain): value is Record<string, Plain> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function anyValue(random: Random, depth: number): Plain {
  const kind = random.below(depth > 0 ? 10 : 6);
  if (kind < 3) return random.below(4);
  if (kind < 5) return random.pick(labels);
  if (kind < 6) return random.pick([true, false, null]);
  if (kind < 7) return random.several(0, 3, () => anyValue(random, depth - 1));
  return Object.fromEntries(
    labels.filter(() => random.chance(60)).map((label) => [label, anyValue(random, depth - 1)]),
  );
}

function withParts([expression, value]: Known): Known[] {
  const parts = Array.isArray(value)
    ? value.map((item, index): Known => [`${expression}[${index}]`, item])
    : Object.entries(isStruct(value) ? value : {}).map(([label, item]): Known => [
        `${expression}.${label}`,
        item,
      ]);
  return [[expression, value], ...parts.flatMap(withParts)];
}

/**
 * Picks values first and then roundabout ways to state them, so that most programs evaluate, as people's do.
 * `given` are expressions that the program may read.
 */
export function directedProgram(random: Random, given: readonly Known[] = []): string {
  const writer = new Directed(random, given.flatMap(withParts));
  return `${random.several(1, 4, (index) => writer.field(`f${index}`)).join("\n")}\n`;
}

class Directed {
  readonly #random: Random;
  readonly #values: Known[];
  readonly #schemas: Known[] = [];
  #names = 0;

  constructor(random: Random, values: Known[]) {
    this.#random = random;
    this.#values = values;
  }

  field(name: string): string {
    const random = this.#random;
    const earlier = [...this.#values, ...this.#schemas];
    const value = earlier.length > 0 && random.chance(40) ? random.pick(earlier)[1] : anyValue(random, 2);
    const lines = [];
    if (random.chance(50)) {
      const schema = `${random.pick(["#", "#", "_"])}${name}`;
      lines.push(`${schema}: ${this.#admitting(value, 3)}`, `${name}: ${schema}`);
      this.#schemas.push([schema, value]);
    }
    lines.push(`${name}: ${this.#exactly(value, 3)}`);
    if (random.chance(30)) lines.push(`${name}: ${this.#admitting(value, 2)}`);
    this.#values.push(...withParts([name, value]));
    return lines.join("\n");
  }

  #fresh(): string {
    return `v${this.#names++}`;
  }

  #other(): string {
    return show(anyValue(this.#random, 1));
  }

  #among(known: readonly Known[], value: Plain): string | undefined {
    const matches = known.filter(([, each]) => show(each) === show(value));
    return matches.length > 0 ? this.#random.pick(matches)[0] : undefined;
  }

  #exactly(value: Plain, depth: number): string {
    const random = this.#random;
    const reference = this.#among(this.#values, value);
    if (reference !== undefined && random.chance(50)) return reference;
    if (depth <= 0) return show(value);
    const same = () => this.#exactly(value, depth - 1);
    if (random.chance(55)) return this.#computing(value, depth);
    const name = this.#fresh();
    return random.either(
      () => `(${this.#admitting(value, depth - 1)} & ${same()})`,
      () => `(*${same()} | ${random.chance(50) ? this.#other() : this.#admitting(value, depth - 1)})`,
      () => `((${same()} | ${this.#other()}) & ${same()})`,
      () => `[if ${this.#exactly(false, depth - 1)} {${this.#other()}}, ${same()}][0]`,
      () => `{${name}: ${same()}}.${name}`,
      () => `{let ${name} = ${same()}, ${name}}`,
      () => `({${name}: _, out: ${name}} & {${name}: ${same()}}).out`,
      () => `{if ${this.#exactly(true, depth - 1)} {${same()}}}`,
      // The reference implementation takes no `and` for an operand, though it takes a field that holds one.
      () => `{${name}: and([${same()}, ${this.#admitting(value, depth - 1)}])}.${name}`,
    );
  }

  #computing(value: Plain, depth: number): string {
    const random = this.#random;
    const of = (part: Plain) => this.#exactly(part, depth - 1);
    const small = random.below(4);
    if (typeof value === "number") {
      return random.either(
        () => `(${of(value + small)} - ${of(small)})`,
        () => `div(${of(value * 2)}, 2)`,
        () => `len(${of(Array(Math.min(value, 9)).fill(small))})`,
      );
    }
    if (typeof value === "string")
      return random.either(
        () => `"\\(${of(value)})"`,
        () => `(${of(value)} + "")`,
      );
    if (typeof value === "boolean") {
      return random.either(
        () => `!${of(!value)}`,
        () => `(${of(small)} ${value ? "<=" : ">"} ${of(small + random.below(2))})`,
        () => `(${of("p")} ${value ? "==" : "!="} ${of("p")})`,
        () => `(${of(true)} && ${of(value)})`,
        () => `{subject: ${of({ p: small })}, has: subject.${value ? "p" : "q"} != _|_}.has`,
      );
    }
    if (value === null) return "null";
    const [key, item] = [this.#fresh(), this.#fresh()];
    if (Array.isArray(value)) {
      return random.chance(70) ? `[${value.map(of).join(", ")}]` : `[for ${item} in ${of(value)} {${item}}]`;
    }
    if (random.chance(15)) return `{for ${key}, ${item} in ${of(value)} {(${key}): ${item}}}`;
    return `{${this.#members(value, depth).join(", ")}}`;
  }

  /** Later members may refer to earlier ones. */
  #members(value: Record<string, Plain>, depth: number): string[] {
    const random = this.#random;
    const outer = this.#values.length;
    const members = Object.entries(value).map(([label, item]) => {
      const stated = this.#exactly(item, depth - 1);
      if (random.chance(65)) {
        if (!Object.values(value).some(isStruct)) this.#values.push([label, item]);
        return `${label}: ${stated}`;
      }
      return random.either(
        () => `(${this.#exactly(label, depth - 1)}): ${stated}`,
        () => `if ${this.#exactly(true, depth - 1)} {${label}: ${stated}}`,
        () => `{${label}: ${stated}}`,
        () => `${label}: ${stated}, ${label}: ${this.#admitting(item, depth - 1)}`,
      );
    });
    if (random.chance(15))
      members.push(`if ${this.#exactly(false, depth - 1)} {${random.pick(labels)}: ${this.#other()}}`);
    this.#values.length = outer;
    return members;
  }

  #admitting(value: Plain, depth: number): string {
    const random = this.#random;
    if (random.chance(3)) return this.#admitting(anyValue(random, 1), depth);
    const schema = this.#among(this.#schemas, value);
    if (schema !== undefined && random.chance(40)) return schema;
    if (depth <= 0 || random.chance(65)) return this.#typeOf(value, depth);
    const same = () => this.#admitting(value, depth - 1);
    const other = () => this.#admitting(anyValue(random, 1), depth - 1);
    return random.either(
      () => `(${same()} & ${same()})`,
      () => `(${same()} | ${other()})`,
      () => `(*${this.#other()} | ${same()})`,
      () => `{${same()}}`,
      () => `or([${other()}, ${same()}])`,
      () => `matchN(>=1, [${other()}, ${same()}])`,
      () => this.#exactly(value, depth - 1),
    );
  }

  #typeOf(value: Plain, depth: number): string {
    const random = this.#random;
    const of = (part: Plain) => this.#admitting(part, depth - 1);
    if (typeof value === "number")
      return random.pick(["int", "number", "uint8", `>=${value}`, `<${value + 1}`, "!=7"]);
    if (typeof value === "string") return random.pick(["string", `=~"^${value}"`, '!="z"', '<"s"']);
    if (typeof value === "boolean") return "bool";
    if (value === null) return "_";
    if (Array.isArray(value)) {
      const fixed = random.below(value.length + 1);
      const rest =
        value.length > fixed ? `...(${value.slice(fixed).map(of).join(" | ")})` : random.pick(["...", ""]);
      return `[${[...value.slice(0, fixed).map(of), rest].join(", ")}]`;
    }
    const members = Object.entries(value).map(([label, item]) => {
      const forms = [label, label, `${label}?`, `${label}!`, `[=~"${label}"]`];
      return random.chance(85)
        ? `${random.pick(forms)}: ${of(item)}`
        : random.pick(["...", `{${label}: ${of(item)}}`]);
    });
    if (random.chance(25)) members.push(`z?: ${this.#other()}`);
    return random.chance(15) ? `close({${members.join(", ")}})` : `{${members.join(", ")}}`;
  }
}

/**
 * Throws constructs together over a few names, so that closedness, defaults and references meet in ways that
 * nobody plans. The fields `p` and `q` hold numbers and `s` a struct, or nearly every program would fail.
 */
export function wildProgram(random: Random): string {
  interface Scope {
    readonly numbers: readonly string[];
    readonly structs: readonly string[];
  }

  function number(scope: Scope): string {
    const reference = () => {
      if (scope.numbers.length > 0 && random.chance(70)) return random.pick(scope.numbers);
      return scope.structs.length > 0 ? `${random.pick(scope.structs)}.p` : "1";
    };
    if (random.chance(70))
      return random.pick(["1", "1", "1", "1", "2", "int", ">0", "*1 | int", "*2 | int", "*2 | 1"]);
    return random.either(
      reference,
      reference,
      () => `${reference()} + 0`,
      () => `*${reference()} | 2`,
    );
  }

  function structure(depth: number, scope: Scope): string {
    if (scope.structs.length > 0 && random.chance(depth > 0 ? 25 : 50)) {
      return random.pick(scope.structs) + (random.chance(10) ? ".s" : "");
    }
    if (depth <= 0) return random.pick(["{}", "{p: 1}", "{q: 1}", "{p: 2}", "{...}", "_"]);
    if (random.chance(55)) return literal(depth, scope);
    const inner = () => (random.chance(50) ? literal(depth, scope) : structure(depth - 1, scope));
    return random.either(
      () => `(${inner()} & ${inner()})`,
      () => `(${inner()} & ${inner()})`,
      () => `(${inner()} | ${inner()})`,
      () => `(*${inner()} | ${inner()})`,
      () => `close(${inner()})`,
    );
  }

  function literal(depth: number, outer: Scope): string {
    const hasP = random.chance(50);
    const scope = hasP ? { ...outer, numbers: ["p"] } : outer;
    const inner = () => structure(depth - 1, scope);
    const members = random.several(0, 2, () =>
      random.either(
        () => `${random.pick(["q", "q", "q?", "q!", '"p"?', '[=~"p|q"]', '("q")'])}: ${number(scope)}`,
        () => `${random.pick(["s", "s", "s", "s?", '[=~"s"]', "#s", "_s"])}: ${inner()}`,
        () => random.either(inner, inner, () => "..."),
        () =>
          `if (${number(scope)}) ${random.pick(["!= _|_", "== _|_", "== 1", "== 2"])} ${literal(depth - 1, scope)}`,
        () => (random.chance(40) ? `for k, v in ${inner()} {(k): v}` : `q: ${number(scope)}`),
      ),
    );
    return `{${[...(hasP ? [`p: ${number({ ...outer, numbers: [] })}`] : []), ...members].join(", ")}}`;
  }

  const names = ["#A", "#B", "_c"].filter(() => random.chance(60));
  const stated = (structs: readonly string[]) => structure(2, { numbers: [], structs });
  const lines = names.map(
    (name, index) => `${name}: ${stated(random.chance(5) ? names : names.slice(0, index))}`,
  );
  return `${[...lines, ...random.several(1, 2, () => `out: ${stated(names)}`)].join("\n")}\n`;
}
