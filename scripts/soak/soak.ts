// Kills real runs at seeded moments, and compares what is left on disk with what the state says.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FILES, namesIn, type Tool } from "./tools.ts";

/** `steps` is how many progress lines a whole run prints at least: each resource's start and end. */
const WORK = [
  { name: "create", from: "empty", generation: 1, command: "apply", steps: 4 * FILES, files: FILES },
  { name: "replace", from: "applied", generation: 2, command: "apply", steps: 6 * FILES, files: FILES },
  { name: "destroy", from: "applied", generation: 1, command: "destroy", steps: 4 * FILES, files: 0 },
] as const;

const PROGRESS = /: (Creat|Destroy|Destruction|Replacement)/g;
const JITTER_MS = 20;

/** So long after so many progress lines. Counting lines keeps the kills inside the run on any machine. */
interface Moment {
  readonly lines: number;
  readonly delayMs: number;
}

export interface Trial {
  readonly number: number;
  readonly work: string;
  /** Why the state did not open, if it did not. */
  readonly unopened?: string;
  /** Files that existed after the kill, were not recorded and were named as in doubt. */
  readonly inDoubt: readonly string[];
  /** Those that were not named either. */
  readonly unaccounted: readonly string[];
  /** Why the next run failed, or how its records differ from the files. */
  readonly unconverged?: string;
  /** Files that no record stands for after the next run. */
  readonly orphans: readonly string[];
}

export function isClean({ unopened, unaccounted, unconverged }: Trial): boolean {
  return unopened === undefined && unaccounted.length === 0 && unconverged === undefined;
}

export class Soak {
  readonly #base = mkdtempSync(join(tmpdir(), "soak-"));
  readonly #tool: Tool;
  readonly #seed: number;
  /** How long a run takes to print its first progress line. */
  #preludeMs = 0;

  constructor(tool: Tool, seed: number) {
    this.#tool = tool;
    this.#seed = seed;
  }

  async prepare(): Promise<void> {
    const [empty, applied] = [join(this.#base, "empty"), join(this.#base, "applied")];
    mkdirSync(empty);
    this.#tool.declare(empty, 1);
    await this.#tool.init(empty, (line) => this.#succeed(empty, line));
    cpSync(empty, applied, { recursive: true, verbatimSymlinks: true });
    this.#preludeMs = (await this.#run(applied, "apply -auto-approve")).preludeMs;
    if (namesIn(join(applied, "out")).length !== FILES) throw new Error("an undisturbed apply failed");
  }

  /** A run that ends before its kill does not count, and another moment is drawn. */
  async trial(number: number): Promise<Trial> {
    const work = WORK[number % WORK.length];
    const directory = join(this.#base, String(number));
    for (let draw = 0; ; draw++) {
      rmSync(directory, { recursive: true, force: true });
      cpSync(join(this.#base, work.from), directory, { recursive: true, verbatimSymlinks: true });
      this.#tool.declare(directory, work.generation);
      const moment = this.#moment(`${number} ${draw}`, work.steps);
      const { code, output } = await this.#run(directory, `${work.command} -auto-approve`, moment);
      if (code === null) break;
      if (code !== 0) throw new Error(`an undisturbed ${work.command} failed:\n${output}`);
    }
    const trial = { number, work: work.name, ...(await this.#aftermath(directory, work)) };
    rmSync(directory, { recursive: true });
    return trial;
  }

  dispose(): void {
    rmSync(this.#base, { recursive: true, force: true });
  }

  /** One kill in five comes before the first step: while the state is opened or made, read and planned. */
  #moment(name: string, steps: number): Moment {
    const digest = createHash("sha256").update(`${this.#seed} ${name}`).digest();
    const [early, line, delay] = [0, 4, 8].map((offset) => digest.readUInt32BE(offset) / 2 ** 32);
    return early < 0.2
      ? { lines: 0, delayMs: ((1 + delay) / 2) * this.#preludeMs }
      : { lines: 1 + Math.floor(line * steps), delayMs: delay * JITTER_MS };
  }

  async #aftermath(directory: string, work: (typeof WORK)[number]): Promise<Omit<Trial, "number" | "work">> {
    const existing = () => namesIn(join(directory, "out"));
    const recorded = (): string[] => this.#tool.records(directory).match(/\b\d+-[\da-f]{8}\.txt/g) ?? [];
    const without = (names: string[], others: string[]) => names.filter((name) => !others.includes(name));

    let unopened: string | undefined;
    const doubts = await this.#tool
      .doubts(directory, (line) => this.#succeed(directory, line))
      .catch((error: unknown): string[] => ((unopened = String(error)), []));
    const unrecorded = without(existing(), recorded());
    const inDoubt = unrecorded.filter((name) => doubts.includes(`file${Number.parseInt(name)}`));

    // Creating a file again overwrites it, so an operator would answer each doubt in this way.
    const answers = doubts.map((address) => ` -assume-absent ${address}`).join("");
    const next = await this.#run(directory, `${work.command} -auto-approve${answers}`);
    const [orphans, missing] = [without(existing(), recorded()), without(recorded(), existing())];
    const converged = orphans.length + missing.length === 0 && existing().length === work.files;
    const difference = converged ? undefined : `files: ${existing().join()}; records: ${recorded().join()}`;
    const unconverged = next.code === 0 ? difference : next.output;
    return { unopened, inDoubt, unaccounted: without(unrecorded, inDoubt), unconverged, orphans };
  }

  async #succeed(directory: string, line: string): Promise<string> {
    const { code, output } = await this.#run(directory, line);
    if (code !== 0) throw new Error(`${line} ended with ${code}:\n${output}`);
    return output;
  }

  async #run(directory: string, line: string, kill?: Moment) {
    const [program, ...args] = [...this.#tool.program, ...line.split(" ")];
    const env = { PATH: process.env.PATH, HOME: this.#base, TMPDIR: this.#base, ...this.#tool.env };
    // In a group of its own, so that the kill takes its providers too.
    const child = spawn(program, args, {
      cwd: directory,
      env,
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const started = performance.now();
    let [output, preludeMs] = ["", 0];
    let timer: NodeJS.Timeout | undefined;
    const hear = (text: string) => {
      output += text;
      const lines = output.match(PROGRESS)?.length ?? 0;
      if (lines > 0) preludeMs ||= performance.now() - started;
      if (kill && lines >= kill.lines)
        timer ??= setTimeout(() => {
          if (child.pid && child.exitCode === null) process.kill(-child.pid, "SIGKILL");
        }, kill.delayMs);
    };
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", hear);
    hear("");
    const [code] = await once(child, "close");
    clearTimeout(timer);
    return { code: code as number | null, output, preludeMs };
  }
}
