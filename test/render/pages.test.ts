import { expect, test } from "vitest";
import { diagramDot, diagramMermaid } from "../../src/render/machine.ts";
import { planMarkdown } from "../../src/render/markdown.ts";
import { diffSources } from "../../src/render/source-diff.ts";
import { change, marked, plan, value } from "./fixtures.ts";

test("no text can leave its cell or fence in Markdown", () => {
  const changes = [change('"a|`<b>"', "create", { after: marked({ text: "x\n```\n</details>\n" }) })];
  const markdown = planMarkdown(plan({ changes, warnings: ["one\n# two"] }));
  expect(markdown).toContain('| create | `` "a\\|`<b>" `` | `null_resource` |');
  expect(markdown).toContain("> **Warning:** `one # two`");
  expect(markdown).toMatch(/\n````diff\n[^]*\n\+ +```\n[^]*\n````\n/);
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
