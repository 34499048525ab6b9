// Programs on which fuzzing showed pravo and `cue` to differ, by the kinds that docs/cue.md lists. Each comes with
// what `cue export` gives and what pravo does. One that comes to agree belongs in fuzz-finds.test.ts.
import { describe, expect, test } from "vitest";
import { referenceCue } from "../support/tools.ts";
import { exported } from "./fuzz/outcome.ts";
import { referenceExport } from "./fuzz/reference.ts";

const cue = await referenceCue();

const DIFFERENCES: Record<string, [program: string, theirs: unknown, ours: unknown][]> = {
  "a condition that reads a field which it also sets": [
    ["*{p: 1, if (*p | 2) == 2 {p: 1}} | 1", 1, { p: 1 }],
    ["*{p: 1 | 1, if p == 1 {p: 1}} | 1", 1, { p: 1 }],
    ["#A: 1 | {p: int, q: p + 0, if (*p | 2) != _|_ {p: 1}}, #A", "error", 1],
    ["{p: 1, if (*p | 2) == 1 {p: 1}}", "error", { p: 1 }],
    ["{p: 1, if (*p | 2) == 2 {p: 1}}", "error", { p: 1 }],
    ["{p: int, if (*p | 2) != _|_ {p: 1}}", { p: 1 }, "error"],
    ["_c: 1 | {p: 1 | 1, if p == 2 {p: 1}}, _c", 1, "error"],
    ["#A: {p: 1, if (*p | 2) == 2 {p: 1}}, #A", "error", { p: 1 }],
    ["{p: 1 | 1, if p == 1 {p: 1}}", "error", { p: 1 }],
    ["#A: {p: 1, if (*p | 2) == 1 {p: 1}}, _c: #A, _c", "error", { p: 1 }],
    ["{p: 1, if (*p | 2) == 2 {p: 1}} | 1", 1, "error"],
    ["#A: {p: 1, if *p | _ {p: 1}}", {}, "error"],
    ["{p: *{} | 2, if p == 1 {p: 1}}", "error", { p: {} }],
    ["x: {p: 2, if p == _|_ {p: 1, 1}}, x: {p: 2, if p == _|_ {p: 1, 1}}", { x: { p: 2 } }, "error"],
    ["x: 1 | {p: _ | 1, if p {p: 1, 1}}, x: 1 | {p: _ | 1, if p {p: 1, 1}}", { x: 1 }, "error"],
  ],
  "a definition that cue leaves open": [
    ["#A: {}, _c: #A & {}, x: {_c, _c & {b: 1}}", { x: { b: 1 } }, "error"],
    ["#A: s: {}, _c: #A.s, out: p: 1, out: _c", { out: { p: 1 } }, "error"],
    ["#A: {}, {#A} & {q: 1}", { q: 1 }, "error"],
    ["#A: {}, _c: #A, out: {p: 1, #A}, out: _c", { out: { p: 1 } }, "error"],
    ["#B: {}, {p: 2} & {#B}", { p: 2 }, "error"],
    ["#A: {}, #B: {#A, q: 1} & #A", {}, "error"],
    ["#A: {}, x: {if true {y: {#A, s: 1} & {q: 1}}}", { x: { y: { q: 1, s: 1 } } }, "error"],
    ["#A: p: 1, #B: q: 1, x: {for d in [#A, #B] {m: {d}}}", { x: { m: { p: 1, q: 1 } } }, "error"],
    [
      "#A: {}, #B: {t?: 1, v: 1}, x: {if true {y: (*{#A, s: 1} | {#B, s: 1}) & {t: 1}}}",
      { x: { y: { s: 1, t: 1 } } },
      { x: { y: { s: 1, t: 1, v: 1 } } },
    ],
    [
      '#U: *{a: 0} | {b: int}, _t: [_]: #U, x: {for k in ["p", "q"] {_t & {(k): b: 1}}}',
      { x: { p: { b: 1 }, q: { a: 0, b: 1 } } },
      { x: { p: { b: 1 }, q: { b: 1 } } },
    ],
  ],
  "an open embedding beside a closed one": [
    ["#A: p: 1, #B: {_}, _c: #B, out: #A, out: _c", "error", { out: { p: 1 } }],
    ["#A: {}, x: {{...}, #A & {q: 1}}", "error", { x: { q: 1 } }],
  ],
  "a name that a let and a field share": [["b: 1, x: {let b = 3, c: b}", "error", { b: 1, x: { c: 3 } }]],
  "a struct that embeds a let": [
    ['{let v8 = "q", v8} | "q"', "error", "q"],
    ["{let v2 = 1, v2} | 1", "error", 1],
    ["(3 - 1 | 1) & {let v2 = *2 | 1, v2}", "error", 2],
    ["_f2: or([_ | _]), _f2, q: {let v4 = 1, v4}", "error", { q: 1 }],
    ['_f0: *1 | _, f0: _f0, f0: {let v0 = *{"r":0} | _, v0}, f0: {}', "error", { f0: { r: 0 } }],
    [
      "f0: p: {let v2 = *0 | 1, v2}, #f1: p: *{} | _, f1: #f1, f1: f0",
      "error",
      { f0: { p: 0 }, f1: { p: 0 } },
    ],
  ],
  "an operand that breaks its own constraint": [
    ['(=~"^p" & "r") + ""', "r", "error"],
    ["div(!=7 & 7, 2)", 3, "error"],
    ["if _() & 1 {}", {}, "error"],
    ["(matchN(1, 1) & 3) - 2", 1, "error"],
    ["{v0: and([1, matchN(1, 1)])}.v0 > 1", false, "error"],
  ],
  "close of a choice, or of what is closed or incomplete": [
    ["close({_, _})", "error", {}],
    ["close({p: 1, *_ | {s: 1}, q: p})", "error", { p: 1, q: 1 }],
    ["out: close({p: *1 | _, if p == 1 {}}), out: {p: 1} | _", { out: { p: 1 } }, "error"],
    ["#A: close(*{q!: 1} | 1), #A", {}, "error"],
    ["#A: close(1 | _), #B: #A & 1", {}, "error"],
    ["#A: _s: {}, _c: close(#A) | #A, out: _c", "error", { out: {} }],
    ["#B: {}, _c: close(#B), _c", "error", {}],
    ["_c: *{a: 1} | null, x: close({_c, z: 1}) & {b: 1}", { x: { a: 1, b: 1, z: 1 } }, "error"],
    ["#c: *{a: 1} | null, x: close(#c) & {b: 1}", { x: { a: 1, b: 1 } }, "error"],
    ["#A: close({} | {...}), #B: #A, out: p: 1, out: #B", { out: { p: 1 } }, "error"],
    ["#f1: z?: 1, f1: #f1, f2: f1, f2: or([_, close({})])", "error", { f1: {}, f2: {} }],
    ['#f3: close({p: {}}), f3: #f3, f3: p: _ | {"q":3}', "error", { f3: { p: {} } }],
    ['#B: "s": {}, out: close(#B), out: _ | #B', "error", { out: { s: {} } }],
    ["#A: close({*{p: 1} | _, {p: _, q: p}}), #A", "error", { p: 1, q: 1 }],
    ["_b: {c: bool, if c {d: 1}}, x: close(_b) & {c: true}", "error", { x: { c: true, d: 1 } }],
  ],
  "a definition that refers to itself": [
    ["_c: close(_c)", "error", {}],
    ["#A: close(#A)", "error", {}],
    ["#A: {if #A.p {}}", {}, "error"],
    ["#A: 1 | #B, #B: #A.p", {}, "error"],
    ["#A: p: 1, #B: #B, out: #A, out: #B", "error", { out: { p: 1 } }],
    ["#B: {p: 1 | 1, _c}, _c: p: #B", {}, "error"],
    ["#A: #A, out: #A, out: p: 1", "error", { out: { p: 1 } }],
    ["_c: out: (1 | _c) & {{}, if _ {}}, _c: out: (1 | _c) & {{}, if _ {}}", {}, "error"],
  ],
  "a choice between a struct and _": [
    ["#B: {{p: 2} | _}, out: #B, out: p: _", { out: { p: 2 } }, "error"],
    ["f2: {if (*2 | 1) <= 4 {*1 | 7}}, f2: *{} | _", { f2: 1 }, "error"],
    ["#B: {{p: 1} | _}, out: p: _, out: #B", { out: { p: 1 } }, "error"],
    [
      "#f1: {p: 1, q!: _} | _, f1: #f1, f1: ({v2: _, out: v2} & {v2: {p: 1, q: {}}}).out",
      "error",
      { f1: { p: 1, q: {} } },
    ],
    ["#A: _ | {q!: 2}, #B: {q?: _.p} & #A, #B", {}, "error"],
    ["_c: *{} | 1, out: _c, out: {} | *_.s | 1, _c: *{} | 1, out: {} | *_.s | 1", { out: {} }, "error"],
  ],
  "options that differ only in what they allow": [
    ["#B: {...}, #B | {}", "error", {}],
    ["#A: (*{} | {[_]: 1}) | 1, #A", "error", {}],
    ["#B: p: 1, _c: #B, out: _c | 1, out: {p: 1 | 2, if p == 2 {}}", "error", { out: { p: 1 } }],
    ["#B: {p: 1, q: 1, ...}, #B | {p: 1, q: 1}", "error", { p: 1, q: 1 }],
    ["#A: {p: 1, ...}, {p: 1} | #A", "error", { p: 1 }],
  ],
  "a field of a definition that only a false condition declares": [
    ["#A: {if 1 == {} {p: _}}, _c: #A.p", "error", {}],
    ["#B: {if 0 == 1 {p: 1}}, _c: #B.p", "error", {}],
    ["#A: {if 2 == 1 {...}}, #B: #A.s", "error", {}],
    ["#B: {if 1 == 2 {...}}, _c: #B.s", "error", {}],
  ],
  "a comprehension beside _ or a validator": [
    ["f0: {for v1, v2 in {} {}}, f0: matchN(1, [_])", "error", { f0: {} }],
    ["#B: {q?: 1, if true {q: 1, _}}, #B", "error", { q: 1 }],
  ],
};

describe.each(Object.entries(DIFFERENCES))("%s", (_, cases) => {
  test.each(cases)("%s", async (program, theirs, ours) => {
    expect(await exported(program)).toEqual(ours);
    if (cue) expect(referenceExport(cue, program)).toEqual(theirs);
  });
});
