/** JSON in the layout of `cue export`. */
import type { Mark } from "../host.ts";
import type { Scalar } from "../stdlib/builtin.ts";
import type { Builder } from "./datum.ts";
import { type Marks, markSet } from "./marks.ts";
import type { Vertex } from "./vertex.ts";

const INDENT = "    ";

/** Anything but printable ASCII, a quote or a backslash. */
const NEEDS_CARE = /[^ !#-[\]-~]/;

export class JsonBuilder implements Builder<string> {
  readonly #isHidden: ((marks: ReadonlySet<Mark>) => boolean) | undefined;

  constructor(isHidden?: (marks: ReadonlySet<Mark>) => boolean) {
    this.#isHidden = isHidden;
  }

  scalar(scalar: Scalar, marks: Marks, depth: number): string {
    return this.#mask(marks, depth) ?? spell(scalar);
  }

  /** JSON has no way to say it, so the text is of no use. */
  unknown(): string {
    return "";
  }

  list(items: readonly string[], marks: Marks, depth: number): string {
    return this.#mask(marks, depth) ?? block("[", items, "]", depth);
  }

  struct(fields: readonly Vertex[], values: readonly string[], marks: Marks, depth: number): string {
    const lines = fields.map(({ name }, index) => `${spell(name)}: ${values[index]}`);
    return this.#mask(marks, depth) ?? block("{", lines, "}", depth);
  }

  #mask(marks: Marks, depth: number): string | undefined {
    if (marks === undefined || this.#isHidden?.(markSet(marks)) !== true) return undefined;
    return block("{", ['"$sensitive": true'], "}", depth);
  }
}

function spell(scalar: Scalar): string {
  if (typeof scalar === "string") return NEEDS_CARE.test(scalar) ? JSON.stringify(scalar) : `"${scalar}"`;
  return scalar instanceof Uint8Array ? `"${Buffer.from(scalar).toString("base64")}"` : String(scalar);
}

function block(open: string, lines: readonly string[], close: string, depth: number): string {
  if (lines.length === 0) return open + close;
  const end = `\n${INDENT.repeat(depth)}`;
  const start = end + INDENT;
  return open + start + lines.join(`,${start}`) + end + close;
}
