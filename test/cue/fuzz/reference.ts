/** What the reference implementation exports. */
import { spawnSync } from "node:child_process";

const MOST_KILOBYTES = 400_000;

function run(cue: string, text: string, seconds: number) {
  const env = { ...process.env, CUE_REGISTRY: "none" };
  // Some cycles take all the time and memory that there is. Limits on processor time hold on a busy machine too.
  const script = `ulimit -t ${seconds}; ulimit -d ${MOST_KILOBYTES}; exec "$0" export --all-errors -`;
  const result = spawnSync("sh", ["-c", script, cue], { input: text, encoding: "utf8", env });
  if (result.status === 127) throw new Error(result.stderr);
  return result;
}

/** The value, or "error". Undefined if it crashes or takes more than a second, as it does on some programs. */
export function referenceExport(cue: string, text: string): unknown {
  const { status, stdout } = run(cue, text, 1);
  return status === 0 ? JSON.parse(stdout) : status === 1 ? "error" : undefined;
}

/**
 * The same for many programs with few processes, whose start is most of the cost. Each becomes a field of one file,
 * and those that an error names are taken out until the rest export.
 */
export function referenceExports(cue: string, texts: readonly string[]): unknown[] {
  const outcomes: unknown[] = texts.map(() => "error");
  let left = [...texts.keys()];
  while (left.length > 0) {
    const { status, stdout, stderr } = run(
      cue,
      left.map((index) => `program${index}: {\n${texts[index]}}\n`).join(""),
      20,
    );
    const named = new Set([...stderr.matchAll(/^program(\d+)/gm)].map(([, index]) => Number(index)));
    if (status === 1 && named.size > 0) {
      left = left.filter((index) => !named.has(index));
      continue;
    }
    const values = status === 0 ? JSON.parse(stdout) : undefined;
    for (const index of left)
      outcomes[index] = values?.[`program${index}`] ?? referenceExport(cue, texts[index]);
    break;
  }
  return outcomes;
}
