// Times whole processes. CPU time and memory come from /proc, and are missing on other systems.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export interface Sample {
  readonly seconds: number;
  /** With the providers that it started. */
  readonly cpuSeconds: number;
  /** Of the process alone. */
  readonly peakMegabytes: number;
}

const TICKS_PER_SECOND = 100;

function proc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

/** The CPU time of all children that have ended. */
function childSeconds(): number {
  const [user, system] = proc("self/stat").split(") ").at(-1)?.split(" ").slice(13, 15) ?? [];
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
}

/** A scratch directory in which one program is run. */
export class Bench {
  readonly directory = mkdtempSync(join(tmpdir(), "pravo-bench-"));
  readonly #program: readonly string[];
  readonly #env: NodeJS.ProcessEnv;

  constructor(program: readonly string[], env: NodeJS.ProcessEnv = {}) {
    this.#program = program;
    this.#env = { PATH: process.env.PATH, HOME: this.directory, NO_COLOR: "1", ...env };
  }

  write(name: string, content: string | Uint8Array): void {
    mkdirSync(dirname(join(this.directory, name)), { recursive: true });
    writeFileSync(join(this.directory, name), content);
  }

  remove(...names: string[]): void {
    for (const name of names) rmSync(join(this.directory, name), { recursive: true, force: true });
  }

  /** `expected` guards against timing a run that did something else. */
  async run(line: string | readonly string[], expected = /^/): Promise<Sample> {
    const [program = "", ...args] = [
      ...this.#program,
      ...(typeof line === "string" ? line.split(" ") : line),
    ];
    const [cpuBefore, started] = [childSeconds(), performance.now()];
    const child = spawn(program, args, {
      cwd: this.directory,
      env: this.#env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const output: Buffer[] = [];
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (chunk: Buffer) => output.push(chunk));
    let peakKilobytes = Number.NaN;
    const watch = setInterval(() => {
      peakKilobytes = Number(/VmHWM:\s+(\d+)/.exec(proc(`${child.pid}/status`))?.[1] ?? peakKilobytes);
    }, 20);
    const [code] = await once(child, "close").finally(() => clearInterval(watch));
    const seconds = (performance.now() - started) / 1000;
    const text = Buffer.concat(output).toString();
    if (code !== 0 || !expected.test(text))
      throw new Error(`${args.join(" ")} ended with ${code}:\n${text.slice(-2000)}`);
    return { seconds, cpuSeconds: childSeconds() - cpuBefore, peakMegabytes: peakKilobytes / 1024 };
  }

  dispose(): void {
    this.remove(".");
  }
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
}

export type Contender = (round: number) => Promise<Sample>;

/** Runs the contenders in turn, so that a busy moment of the machine costs them alike, and takes medians. */
export async function race(rounds: number, ...contenders: Contender[]): Promise<Sample[]> {
  const samples = contenders.map((): Sample[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) samples[index]?.push(await contender(round));
  }
  return samples.map((taken) => {
    const middle = (field: keyof Sample) => median(taken.map((each) => each[field]));
    return {
      seconds: middle("seconds"),
      cpuSeconds: middle("cpuSeconds"),
      peakMegabytes: middle("peakMegabytes"),
    };
  });
}

export function spell({ seconds, cpuSeconds, peakMegabytes }: Sample): string {
  const figures = [`${cpuSeconds.toFixed(2)} s CPU`, `${peakMegabytes.toFixed(0)} MB`].filter(
    (text) => !text.includes("NaN"),
  );
  return `${seconds.toFixed(2)} s${figures.length > 0 ? ` (${figures.join(", ")})` : ""}`;
}

export function ratio(slower: Sample, faster: Sample): string {
  return (slower.seconds / faster.seconds).toFixed(1);
}

/** Starts a Markdown table, and gives the function that prints a row. */
export function table(title: string, columns: readonly string[]): (...cells: (string | number)[]) => void {
  const row = (...cells: (string | number)[]) => console.log(`| ${cells.join(" | ")} |`);
  console.log(`\n## ${title}\n`);
  row(...columns);
  console.log(`|${"---|".repeat(columns.length)}`);
  return row;
}
