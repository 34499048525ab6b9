import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** For scripts: runs the built `pravo serve` on the state in a directory for the length of `work`. */
export async function whileServing<Result>(directory: string, work: (url: string) => Promise<Result>) {
  const pravo = join(import.meta.dirname, "../../bin/pravo.js");
  const child = spawn(process.execPath, [pravo, "serve"], {
    cwd: directory,
    env: { PATH: process.env.PATH, HOME: directory },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const closed = once(child, "close");
  try {
    for await (const url of createInterface(child.stdout)) return await work(url);
    throw new Error(`pravo serve did not start in ${directory}`);
  } finally {
    child.kill("SIGINT");
    await closed;
  }
}
