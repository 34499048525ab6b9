import { expect, test } from "vitest";
import { exported } from "./fuzz/outcome.ts";

// Programs that fuzzing showed to go wrong, with what `cue export` gives. `|||` starts another file.
test.each([
  ["#A: {}, a: #A ||| a: b: 1", "error"],
  ["#A: {c: 1}, #A, a: #A ||| a: b: 1", "error"],
  ["#A: {a: 1}, #A ||| #B: {b: 1}, #B, c: 1", { a: 1, b: 1, c: 1 }],
  ["#B: #B, _c: #B, _c", {}],
  ["a: (*1 | int) & (*2 | int) & (*3 | int)", "error"],
  ["a: (*1 | int) & (*2 | 1) & (*2 | 1)", "error"],
  ["a: (1 | *3 | 2) & (*2 | 1 | 3) & (1 | *3)", { a: 3 }],
  ['_d: {}, a: (*"x" | string) & (*_d.s | string)', { a: "x" }],
  ['_d: {}, a: (*_d.s | string) & (*"x" | string)', { a: "x" }],
  ["a: 1 | (*1 | _), a: 1 | (*1 | _)", { a: 1 }],
  ["a: 1 | (*3 | 2) | 2", { a: 3 }],
  ["a: (1 | 2 | 3) & (1 | (*3 | 2) | 2)", "error"],
  ["a: (*2 | (*1 | *3)) & (3 | *1)", "error"],
  ["_d: (*1 | 2) | 3, a: _d & (2 | *3 | int)", { a: 3 }],
  ["_d: 1 | int | *1, _e: *1 | *(_d & (1 | 3)) | 2, a: ((3 | 3) | *2) & _e", { a: 3 }],
  ["a: {[string]: int} | {[string]: string}, b: a & {k: 2}", { a: {}, b: { k: 2 } }],
  ["a: [...int] | [...string]", { a: [] }],
  ["a: [...int] | []", "error"],
  ["a: {k?: 1} | {}", "error"],
  ["#A: *{} | _, a: {[_]: 1} | #A, a: {[_]: 1} | #A", { a: {} }],
  ["a: q: 1, a: close({} | {})", { a: { q: 1 } }],
  ["a: close(*{} | 1), a: p: 1", { a: { p: 1 } }],
  ["a: close(*{} | 1) & (*1 | {p: 1})", { a: { p: 1 } }],
  ["_c: *{p: 1} | {q: 1}, a: close(_c) & {q: 1}", { a: { p: 1, q: 1 } }],
  ["_c: {p: *1 | 2}, a: close(_c) & {q: 1}", "error"],
  ["_c: *{s: p: 1} | null, a: close(_c.s) & {q: 1}", "error"],
  [
    'import "encoding/json"\n_u: y: 1, _u: b: 1, a: json.Marshal(_u) ||| _u: k: 1',
    { a: '{"k":1,"y":1,"b":1}' },
  ],
  ['import "encoding/json"\n_p: e: 1, a: json.Marshal({_p, b: 1})', { a: '{"b":1,"e":1}' }],
  ['import "encoding/json"\n_p: b: 1, a: json.Marshal({f: 1, c: 1, _p})', { a: '{"b":1,"f":1,"c":1}' }],
  ['import "encoding/json"\n_p: i: 1, a: json.Marshal({h: 1, ("j"): 1, _p})', { a: '{"i":1,"h":1,"j":1}' }],
  ['import "encoding/json"\na: json.Marshal({{i: 1}} & {{c: 1}})', { a: '{"i":1,"c":1}' }],
  ['_p: i: 1, a: [for k, _ in {h: 1, ("j"): 1, _p} {k}]', { a: ["h", "j", "i"] }],
  ["a: [for k, _ in {b: 1, if true {a: 1, if true {d: 1}}, c: 1} {k}]", { a: ["b", "a", "c", "d"] }],
  // With a default in a nested choice, `cue` too turns on order and on repetition.
  ["#A: 1 | (*{} | 1), a: #A, a: {v: *1 | _}.v", "error"],
  ["#A: 1 | (*{} | 1), a: {v: *1 | _}.v, a: #A", { a: 1 }],
  ["a: {p: 1} | (*{} | 1)", { a: {} }],
  ["a: {p: 1} | (*{} | 1), a: {p: 1} | (*{} | 1)", "error"],
  ["a: (*{} | {p: 1}) | 1, a: (*{} | {p: 1}) | 1", "error"],
  ["a: {}, a: ({v: _, o: v} & {v: *_ | {q: 2}}).o | 1, a: ({v: _, o: v} & {v: *_ | {q: 2}}).o | 1", "error"],
  ["_c: {if _ {}} | _, _c: {if _ {}} | _, a: 1, a: _c", { a: 1 }],
])("%s", async (files, expected) => {
  expect(await exported(...files.split("|||").map((text) => `package p\n${text}`))).toEqual(expected);
});
