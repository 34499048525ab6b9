const MOST_LINES = 8;
const LONGEST_LINE = 400;

const PANIC = /^(panic|fatal error): /;
const ROUTINE_LOG = /\[(TRACE|DEBUG|INFO|WARN)\]/;
const GO_FRAME = /^\t(\S+\.go:\d+)/;
const GO_RUNTIME = /(^|\/)(runtime|reflect)\/[^/]+$/;
const NODE_NOISE = /^(\s+at |Node\.js v)/;

/** Keeps the little of a provider's output that would explain its death. */
export class LastWords {
  #lines: string[] = [];
  #phase: "running" | "panic" | "stack" | "done" = "running";

  hear(line: string): void {
    if (this.#phase === "running" && PANIC.test(line)) {
      this.#lines = [];
      this.#phase = "panic";
    }
    if (this.#phase === "running") this.#hearOrdinary(line);
    else if (this.#phase === "stack") this.#hearFrame(line);
    else if (this.#phase === "panic") {
      if (line.startsWith("goroutine ")) this.#phase = "stack";
      else if (this.#lines.length < MOST_LINES) this.#keep(line);
    }
  }

  /** Indented lines, each after a line break. */
  toString(): string {
    return this.#lines.map((line) => `\n  ${line}`).join("");
  }

  #hearOrdinary(line: string): void {
    if (line.startsWith('{"@')) this.#keep(loggedError(line));
    else if (!ROUTINE_LOG.test(line) && !NODE_NOISE.test(line)) this.#keep(line);
    if (this.#lines.length > MOST_LINES) this.#lines.shift();
  }

  /** Of a whole stack, only the innermost place in the provider's own code. */
  #hearFrame(line: string): void {
    const place = GO_FRAME.exec(line)?.[1];
    if (place === undefined || GO_RUNTIME.test(place)) return;
    this.#keep(`in ${place}`);
    this.#phase = "done";
  }

  #keep(line: string): void {
    const text = line
      .slice(0, LONGEST_LINE)
      .replace(/\p{Cc}/gu, " ")
      .trim();
    if (text !== "") this.#lines.push(line.length > LONGEST_LINE ? `${text}...` : text);
  }
}

/** The message of a JSON log line, if it reports an error. Its other fields often hold request bodies. */
function loggedError(line: string): string {
  if (!line.includes('"@level":"error"')) return "";
  return /"@message":"((?:[^"\\]|\\.)*)"/.exec(line)?.[1] ?? "";
}
