import type { Argv, RunOptions, Scratch } from "../support/cli.ts";

/** Starts `pravo serve` in a root, which ends it when it is disposed of. */
export async function serve(root: Scratch, argv: Argv = [], options?: RunOptions) {
  const running = root.start(["serve", ...(typeof argv === "string" ? argv.split(" ") : argv)], options);
  await running.waitFor(/http:\S+\n/);
  const [link] = /http:\S+/.exec(running.output)!;
  const [url] = link.split("#");
  const ask = async (name: string, query: Record<string, string> = {}) =>
    (await fetch(`${url}api/${name}?${new URLSearchParams(query)}`)).json();
  return { running, link, url, ask };
}
