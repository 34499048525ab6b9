import type { Data } from "../builtin.ts";
import { definePackage, fail, func, limitSize } from "../define.ts";
import { anyList, text } from "../parameters.ts";
import { encodeJson } from "./json-text.ts";

function encodeCell(value: Data): string {
  const cell = typeof value === "string" ? value : encodeJson(value);
  return /[",\r\n]|^\p{White_Space}|^\\\.$/u.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

/** RFC 4180, with blank lines skipped. */
function decode(input: string): string[][] {
  const csv = input.replace(/\r(?=\n|$)/g, "");
  const lineAt = (offset: number): number => csv.slice(0, offset).split("\n").length;
  const refuse = (offset: number, reason: string): never => {
    const column = offset - csv.slice(0, offset).lastIndexOf("\n");
    return fail(`parse error on line ${lineAt(offset)}, column ${column}: ${reason}`);
  };
  const rows: string[][] = [];
  let row: string[] = [];
  let cells = 0;
  for (const match of csv.matchAll(/(?:"([^"]*(?:""[^"]*)*)"|([^",\n]*))([^]|$)/g)) {
    const [whole, quoted, bare, separator] = match;
    if (separator !== "," && separator !== "\n" && separator !== "") {
      const last = match.index + whole.length - 1;
      if (bare) refuse(last, 'bare " in non-quoted-field');
      refuse(quoted === undefined ? csv.length : last - 1, 'extraneous or missing " in quoted-field');
    }
    if (row.length === 0 && bare === "" && separator !== ",") continue;
    limitSize(++cells, "cells");
    row.push(bare ?? quoted?.replaceAll('""', '"') ?? "");
    if (separator === ",") continue;
    if (row.length !== (rows[0] ?? row).length)
      fail(`record on line ${lineAt(match.index)}: wrong number of fields`);
    limitSize(rows.push(row), "elements");
    row = [];
  }
  return rows;
}

export const members = definePackage({
  Encode: func([anyList], (rows) =>
    rows.map((row) => `${anyList.read(row, 0).map(encodeCell).join(",")}\n`).join(""),
  ),
  Decode: func([text], decode),
});
