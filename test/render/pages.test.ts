import { describe, expect, test } from "vitest";
import { diagramDot, diagramMermaid } from "../../src/render/machine.ts";
import { planMarkdown } from "../../src/render/markdown.ts";
import { diffSources } from "../../src/render/source-diff.ts";
import { change, marked, plan, value } from "./fixtures.ts";

test("no text can leave its cell or fence in Markdown", () => {
  const changes = [change('"a|`<b>"', "create", { after: marked({ text: "x\n```\n</details>\n" }) })];
  const markdown = planMarkdown([plan({ changes, warnings: ["one\n# two"] })]);
  expect(markdown).toContain('| create | `` "a\\|`<b>" `` | `null_resource` |');
  expect(markdown).toContain("> **Warning:** `one # two`");
  expect(markdown).toMatch(/\n````diff\n[^]*\n\+ +```\n[^]*\n````\n/);
});

describe("Markdown of a bounded length", () => {
  const many = (count: number, action) =>
    Array.from({ length: count }, (_, n) =>
      change(`${action}${n}`, action, { before: marked({ n: "\u001b" }), after: marked({ n }) }),
    );
  const changes = [...many(60, "create"), ...many(20, "replace"), ...many(20, "delete")];
  const large = plan({ changes, summary: { add: 80, destroy: 40 }, warnings: ["mind the gap"] });
  const whole = planMarkdown([large]);
  const rows = (text: string, action: string) =>
    text.split("\n").filter((line) => line.startsWith(`| ${action} |`)).length;
  const destructions = (text: string) => rows(text, "**replace**") + rows(text, "**delete**");

  test("is whole if it fits", () => {
    expect(planMarkdown([large], { maxLength: whole.length })).toBe(whole);
    expect(whole).not.toContain("Shortened");
  });

  test("fits at every length, and accounts for each action", () => {
    for (let maxLength = 1000; maxLength < whole.length; maxLength += 193) {
      const text = planMarkdown([large], { maxLength });
      const leftOut = (what: string) => Number(new RegExp(`Left out:.*?(\\d+) ${what}`).exec(text)?.[1] ?? 0);
      expect(text.length).toBeLessThanOrEqual(maxLength);
      expect(text.length).toBeGreaterThan(maxLength - 300);
      expect(text).toMatch(/^### Plan: 80 to add, 0 to change, 40 to destroy\.\n\n> \*\*Shortened/);
      expect(destructions(text) + leftOut("destruction")).toBe(40);
      expect(rows(text, "create") + leftOut("action")).toBe(60);
      if (rows(text, "create") > 0)
        expect([destructions(text), text.includes("mind the gap")]).toEqual([40, true]);
      expect(text.includes("<details>")).toBe(text.endsWith("\n```\n\n</details>\n"));
    }
  });

  test("keeps the destructions of a later round before the rest of the first", () => {
    const text = planMarkdown([large, large], { maxLength: 5000 });
    expect(text.length).toBeLessThanOrEqual(5000);
    expect(destructions(text)).toBe(80);
  });
});

test("no label can leave its quotes in a diagram", () => {
  const diagram = {
    states: [{ id: "s", note: "", current: true }],
    arrows: [{ from: "s", to: "s", label: 'tag x="\\\n<b>;' }],
  };
  expect(diagramDot(diagram)).toContain('  "s" -> "s" [label="tag x=\\"\\\\\\n<b>;"];');
  expect(diagramMermaid(diagram)).toContain("  s0 --> s0: tag x=#34;#92;#10;#60;b#62;#59;");
});

test("a diff of sources masks the literals that became secrets, however they got there", () => {
  const source = (n: number) =>
    [
      `base: "CANARY-base-${n}"`,
      `db: {user: "admin${n}", password: "\\(base)!", pin: 100${n}}`,
      `key: """\n\tCANARY-line-${n}\n\tsecond\n\t"""`,
      `raw: #"CANARY"raw-${n}"#`,
      `$cloud: token: "CANARY-token-${n}" + strings.ToLower(settings.login)`,
      `settings: {login: "\\(_half)", size: ${n}}`,
      `_half: *"CANARY-half-${n}" | string`,
      `role: password_wo: "CANARY-once-${n}"`,
    ].join("\n");
  const files = (n: number) =>
    new Map([
      ["main.cue", Buffer.from(source(n))],
      ["key.pem", Buffer.from(`CANARY${n}`)],
    ]);
  const state = (n: number) => {
    const secrets = {
      password: `CANARY-base-${n}!`,
      pin: 1000 + n,
      pem: `CANARY-line-${n}\nsecond`,
      other: `CANARY"raw-${n}`,
    };
    const object = {
      attributes: value({ user: `admin${n}`, ...secrets }),
      sensitive: Object.keys(secrets).map((name) => [name]),
    };
    return {
      records: new Map([["db", { object }]]),
      outputs: new Map(),
      providers: new Map([["cloud", { omitted: ["token"] }]]),
    };
  };
  const [embedded, { lines }] = diffSources(files(1), files(2), [state(1), state(2)]);
  expect(embedded).toEqual({ file: "key.pem", action: "changed", lines: [] });
  expect(lines.join("\n")).not.toMatch(/CANARY|100\d/);
  expect(lines).toContain('+db: {user: "admin2", password: (sensitive), pin: (sensitive)}');
  expect(lines).toContain("+settings: {login: (sensitive), size: 2}");
  expect(diffSources(files(1), files(2), [])[1].lines).toContain('+base: "CANARY-base-2"');
});

test("a secret from the environment does not mask every field named value", () => {
  const state = {
    records: new Map(),
    outputs: new Map(),
    providers: new Map([["cloud", { omitted: ["token"] }]]),
  };
  const shown = (rest: string) => {
    const text = `key: pravo.#SecretEnv & {name: "KEY"}\n$cloud: token: key.value\n${rest}\n`;
    return diffSources(new Map(), new Map([["main.cue", Buffer.from(text)]]), [state])[0].lines.join("\n");
  };
  expect(shown('url: pravo.#Output & {value: web.host}\nweb: host: "shop"')).toContain('host: "shop"');
  for (const literal of [
    'a: {key: value: "CANARY", token: key.value}',
    'a: {let key = {value: "CANARY"}, token: key.value}',
    'a: [for key in [{value: "CANARY"}] {token: key.value}]',
    'other: value: "CANARY"\nb: token: other.value',
  ])
    expect(shown(literal)).not.toContain("CANARY");
});
