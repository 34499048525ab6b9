/** JSON in the layout of `cue export`. */
import type { Mark } from "../host.ts";
import type { Scalar } from "../stdlib/builtin.ts";
import type { Builder } from "./datum.ts";
import { LimitError, type Machine } from "./machine.ts";
import { type Marks, markSet } from "./marks.ts";
import type { Vertex } from "./vertex.ts";

const INDENT = "    ";

const MOST_CHARACTERS = 2 ** 27;

/** Anything but printable ASCII, a quote or a backslash. */
const NEEDS_CARE = /[^ !#-[\]-~]/;

export class JsonBuilder implements Builder<string> {
  readonly #machine: Machine;
  readonly #isHidden: ((marks: ReadonlySet<Mark>) => boolean) | undefined;

  constructor(machine: Machine, isHidden?: (marks: ReadonlySet<Mark>) => boolean) {
    this.#machine = machine;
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
    return this.#mask(marks, depth) ?? this.#block("[", items, "]", depth);
  }

  struct(fields: readonly Vertex[], values: readonly string[], marks: Marks, depth: number): string {
    const lines = fields.map(({ name }, index) => `${spell(name)}: ${values[index]}`);
    return this.#mask(marks, depth) ?? this.#block("{", lines, "}", depth);
  }

  #mask(marks: Marks, depth: number): string | undefined {
    if (marks === undefined || this.#isHidden?.(markSet(marks)) !== true) return undefined;
    return this.#block("{", ['"$sensitive": true'], "}", depth);
  }

  #block(open: string, lines: readonly string[], close: string, depth: number): string {
    if (lines.length === 0) return open + close;
    const end = `\n${INDENT.repeat(depth)}`;
    const start = end + INDENT;
    const size = lines.reduce((sum, { length }) => sum + length + start.length + 1, 0);
    if (size > MOST_CHARACTERS)
      throw new LimitError(`JSON text is longer than ${MOST_CHARACTERS}`, this.#machine.at);
    return open + start + lines.join(`,${start}`) + end + close;
  }
}

function spell(scalar: Scalar): string {
  if (typeof scalar === "string") return NEEDS_CARE.test(scalar) ? JSON.stringify(scalar) : `"${scalar}"`;
  return scalar instanceof Uint8Array ? `"${Buffer.from(scalar).toString("base64")}"` : String(scalar);
}
