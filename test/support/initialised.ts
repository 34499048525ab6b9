import { filesIn } from "../state/support.ts";
import { Scratch, type Files } from "./cli.ts";

/** What `init` leaves in a root that has no providers, so that many such roots need not each run it. */
export async function initialisedFiles(): Promise<Files> {
  const root = new Scratch({ "main.cue": 'package main\nimport "pravo.dev/pravo"\nweb: pravo.#Value\n' });
  try {
    await root.ok("init");
    const files = Object.entries(filesIn(root.dir, (path) => path !== "main.cue"));
    return Object.fromEntries(files.map(([path, text]) => [path, Buffer.from(text, "latin1")]));
  } finally {
    await root.dispose();
  }
}
