import { type Data, isList, kindOf } from "../builtin.ts";
import { definePackage, fail, func, limitSize, show } from "../define.ts";
import { data } from "../parameters.ts";
import { runesOf, textOf } from "../utf8.ts";

function textIn(value: Data): string {
  if (typeof value === "string" || value instanceof Uint8Array) return textOf(value);
  return fail(`cannot use value ${show(value)} (type ${kindOf(value)}) as (string|bytes)`);
}

/** Elastic tab stops: a column is a run of adjacent lines that all have a tab-ended cell at that place. */
function align(text: string): string {
  // Adjacent cells of a column share one width.
  let above: { width: number }[] = [];
  // A tab at the very end closes no cell.
  const rows = text
    .replace(/[\t\v]$/, "")
    .split("\n")
    .map((line) => {
      const cells = line.split(/[\t\v]/);
      const last = cells.pop() ?? "";
      const padded = cells.map((cell, index) => {
        const column = above[index] ?? { width: 0 };
        const { length } = runesOf(cell);
        column.width = Math.max(column.width, length + 1);
        return { cell, length, column };
      });
      above = padded.map(({ column }) => column);
      return { padded, last };
    });
  limitSize(
    rows.flatMap(({ padded }) => padded).reduce((size, { column }) => size + column.width, 0),
    "characters",
  );
  return rows
    .map(
      ({ padded, last }) =>
        padded.map(({ cell, length, column }) => cell + " ".repeat(column.width - length)).join("") + last,
    )
    .join("\n");
}

export const members = definePackage({
  Write: func([data], (value) => {
    const text = isList(value) ? value.map((line) => `${textIn(line)}\n`).join("") : textIn(value);
    // A form feed is a line break that ends every column.
    return text.split("\f").map(align).join("\n");
  }),
});
