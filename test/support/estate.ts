// An initialised root whose specification is one text, for tests about what plans and applies do.
import { onTestFinished } from "vitest";
import { Scratch, type Files, type RunOptions } from "./cli.ts";
import { providerEnv } from "./providers.ts";

const PROVIDERS = ["random", "local", "null", "tls", "time", "archive", "external"];

export class Estate extends Scratch {
  /** Replaces the specification. It may use `pravo`, and the providers that the estate began with. */
  declare(body: string): void {
    const imports = [
      ...(/\bpravo\.#/.test(body) ? ['import "pravo.dev/pravo"'] : []),
      ...["list", "strings"].filter((name) => body.includes(`${name}.`)).map((name) => `import "${name}"`),
    ];
    this.write({ "main.cue": ["package estate", ...imports, body, ""].join("\n") });
  }

  change(old: string, replacement: string): void {
    this.edit("main.cue", old, replacement);
  }

  apply(flags = "", options?: RunOptions): Promise<string> {
    return this.ok(`apply --auto-approve ${flags}`, options);
  }

  /** The planned action for each address, leaving out those with nothing to do. */
  async actions(flags = "", options?: RunOptions) {
    const { changes } = await this.json(`plan ${flags}`, options);
    return Object.fromEntries(
      changes.filter(({ action }) => action !== "no-op").map(({ addr, action }) => [addr, action]),
    );
  }

  async addresses(flags = ""): Promise<string[]> {
    return (await this.ok(`state list ${flags}`)).split("\n").filter(Boolean);
  }

  /** From the JSON projection. */
  record(address: string) {
    return JSON.parse(this.read(`pravo.state/resources/${address}.json`));
  }
}

/** Each `$NAME` in `body` that names a real provider gets its struct in `providers.cue`. */
export async function estate(body: string, files: Files = {}, env: RunOptions["env"] = {}): Promise<Estate> {
  const root = new Estate(files, { ...providerEnv, ...env });
  onTestFinished(() => root.dispose());
  const used = PROVIDERS.filter((name) => new RegExp(`\\$${name}\\b`).test(body));
  const imports = used.map((name) => {
    const qualifier = name === "null" ? ":null_" : "";
    return `import ${name}_ "pravo.dev/providers/hashicorp/${name}${qualifier}"`;
  });
  const structs = used.map((name) => `$${name}: ${name}_.#Provider`);
  root.write({ "providers.cue": ["package estate", ...imports, ...structs, ""].join("\n") });
  root.declare(body);
  await root.ok("init");
  return root;
}

/** The steps of an apply in the order in which they started, as `ADDR VERB`. */
export function steps(output: string): string[] {
  const started = /^(.+): (Creating|Modifying|Destroying)(?: replacement| previous instance)?\.\.\./gm;
  return [...output.matchAll(started)].map(([, address, verb]) => `${address} ${verb.toLowerCase()}`);
}
