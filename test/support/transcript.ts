// A transcript is a shell session written down, in blocks that each start at the left margin:
//
//   # a remark
//   -- main.cue --     the lines that follow become that file
//   $ pravo plan       the lines that follow are what it prints, then [exit N] unless that is 0
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { PRAVO, type Scratch } from "./cli.ts";

const BLOCK = /^(?=# |-- \S+ --$|\$ )/m;

/** What differs from run to run, and what stands in its place. */
const VARYING: [RegExp, string][] = [
  [/\d{8}T\d{6}Z-[0-9a-f]{6}/g, "TXN"],
  [/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "TIME"],
  [/(?<=TIME |after )(\d+[hms])+/g, "TOOK"],
  [/\b(\d+[hms])+(?= ago| old)/g, "AGE"],
  [/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, "UUID"],
];

function steady(output: string, root: Scratch): string {
  const named = VARYING.reduce(
    (text, [pattern, name]) => text.replace(pattern, name),
    output.replaceAll(root.dir, "ROOT"),
  );
  // Reads run at once, so they start in any order.
  return named.replace(/(?:^.*: Refreshing state.*\n)+/gm, (lines) => lines.split(/^/m).sort().join(""));
}

/** Runs a transcript in `root` and returns it with what each command printed this time. */
export async function replay(transcript: string, root: Scratch): Promise<string> {
  const bin = join(root.dir, "..", "bin");
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, "pravo"), '#!/bin/sh\nexec "$NODE" "$PRAVO" "$@"\n');
  chmodSync(join(bin, "pravo"), 0o755);
  const env = { PATH: bin + delimiter + process.env.PATH, NODE: process.execPath, PRAVO };

  const blocks: string[] = [];
  for (const block of transcript.split(BLOCK)) {
    const [, head = "", body = "", gap = ""] = /^(.*)\n([^]*?)(\n*)$/.exec(block) ?? [];
    const [, file] = /^-- (\S+) --$/.exec(head) ?? [];
    if (file) root.write({ [file]: `${body}\n` });
    if (!head.startsWith("$ ")) {
      blocks.push(block);
      continue;
    }
    const { code, stdout } = await root.shell(`exec 2>&1; ${head.slice(2)}`, { env });
    const printed = steady(stdout, root).replace(/[^\n]$/, "$&\n") + (code === 0 ? "" : `[exit ${code}]\n`);
    blocks.push(`${head}\n${printed}${body === "" ? gap : gap.slice(1)}`);
  }
  // Numbered, so that a transcript still shows which hashes are equal.
  const hashes: string[] = [];
  return blocks
    .join("")
    .replace(/\b[0-9a-f]{16}\b/g, (hash) => `HASH${hashes.indexOf(hash) + 1 || hashes.push(hash)}`);
}
