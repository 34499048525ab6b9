/** Random CUE programs whose fields refer to one another in circles. */
import type { Random } from "./random.ts";

export function cyclicProgram(random: Random): string {
  return `${(random.chance(75) ? structures(random) : equations(random)).join("\n")}\n`;
}

/** Structs and lists that lead back to themselves through builtins, lets, patterns and comprehensions. */
function structures(random: Random): string[] {
  const tops = random.shuffled(["a", "b", "c", "#d", "_e"]).slice(0, 1 + random.below(3));
  let fresh = 0;

  function reference(names: readonly string[]): string {
    return random.pick(names) + (random.chance(15) ? `.${random.pick(["p", "q"])}` : "");
  }

  function value(depth: number, names: readonly string[]): string {
    if (depth <= 0 || random.chance(15))
      return random.chance(75) ? reference(names) : random.pick(["{}", "{}", "{p: {}}", "{n: 1}", "_"]);
    if (random.chance(45)) return literal(depth, names);
    const inner = () => value(depth - 1, names);
    const some = () => random.several(1, 2, inner).join(", ");
    return random.either(
      () => `(${inner()} & ${inner()})`,
      () => `(${random.pick(["", "*"])}${inner()} | ${random.chance(50) ? "null" : inner()})`,
      () => `${random.pick(["and", "and", "or"])}([${some()}])`,
      () => `and([${loop(depth, names, (item) => item)}])`,
      () => `close(${inner()})`,
      () => `(matchN(${random.pick(["1", "1", ">=0", "0"])}, [${some()}]) & ${value(depth - 1, names)})`,
      () => random.pick([`[...${inner()}]`, `[${inner()}]`, `[...and(${reference(names)})]`]),
    );
  }

  function loop(depth: number, names: readonly string[], body: (item: string) => string): string {
    const [item, alias] = [`v${fresh++}`, `v${fresh++}`];
    const clause = `for k, ${item} in ${reference(names)}`;
    if (random.chance(60)) return `${clause} {${body(item)}}`;
    return `${clause} let ${alias} = ${random.chance(70) ? item : value(depth - 1, [item, ...names])} {${body(alias)}}`;
  }

  function literal(depth: number, outer: readonly string[]): string {
    const labels = ["p", "q"].filter(() => random.chance(35));
    const names = [...outer, ...labels];
    const inner = () => value(depth - 1, names);
    const alias = `v${fresh++}`;
    const members = random.several(labels.length > 0 ? 0 : 1, 1, () =>
      random.either(
        inner,
        inner,
        () => `${random.pick(["[string]", '[=~"p"]', '[!="p"]', "p?", "q?"])}: ${inner()}`,
        () => `${random.pick(["[string]", "p?"])}: ${inner()}, p: ${random.pick(["{}", "_", "p: {}"])}`,
        () => `let ${alias} = ${inner()}, ${random.pick([alias, `q: ${alias}`, `n: 1, m: ${alias}.n`])}`,
        () => loop(depth, names, (item) => `(k): ${item}`),
        () => `if ${reference(names)} != _|_ {${random.pick(["n: 1", `q: ${inner()}`])}}`,
      ),
    );
    return `{${[...labels.map((label) => `${label}: ${inner()}`), ...members].join(", ")}}`;
  }

  const declared = [...tops, ...tops.filter(() => random.chance(25))];
  const lines = declared.map((name) => `${name}: ${value(1 + random.below(2), tops)}`);
  const use = `out: ${random.pick(tops)}${random.pick(["", "", " & {p: {}}", " & {p: p: {}}"])}`;
  return random.chance(50) ? [...lines, use] : lines;
}

/** Numbers that are computed from each other, and the values and defaults that may break the circle. */
function equations(random: Random): string[] {
  const values = random.shuffled([1, 2, 3, 5]).slice(0, 2 + random.below(3));
  const nameOf = (index: number) => "wxyz"[index]!;
  const formulas = values.map((value, index) => {
    const from = () => {
      const other = (index + 1 + random.below(values.length - 1)) % values.length;
      const gap = value - values[other]!;
      return `${nameOf(other)} ${gap < 0 ? "-" : "+"} ${Math.abs(gap)}`;
    };
    const formula = random.chance(65)
      ? from()
      : random.either(
          () => `*(${from()}) | int`,
          () => `*${value} | ${from()}`,
          () => `and([${from()}, int])`,
          () => `{let v = ${from()}, v}`,
          () => `matchN(1, [${from()}])`,
          () => `>=(${from()})`,
        );
    return `${nameOf(index)}: ${formula}`;
  });
  const given = random.several(0, 2, () => {
    const index = random.below(values.length);
    const value = values[index]! + Number(random.chance(10));
    const label = random.chance(85) ? nameOf(index) : `[=~"${nameOf(index)}"]`;
    return `${label}: ${random.pick([`${value}`, `*${value} | int`, `*${value} | int`, `*${value} | 7`, `${value} | 7`])}`;
  });
  const schema = random.pick(["s", "s", "#s", "_s"]);
  const body = `${schema}: {${random.shuffled(formulas).join(", ")}}`;
  return [body, ...(schema === "s" ? [] : [`s: ${schema}`]), ...given.map((field) => `s: ${field}`)];
}
