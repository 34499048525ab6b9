import { PravoError } from "../model/diagnostic.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** From the variable, or else from the output of the command in `VARIABLE_COMMAND`. Undefined if neither is set. */
export async function readPassphrase(env: Environment, variable: string): Promise<string | undefined> {
  const command = env[`${variable}_COMMAND`];
  if (env[variable] || !command) return env[variable] || undefined;
  const { spawnSync } = await import("node:child_process");
  // The command may prompt on the terminal, but must not eat input that is meant for pravo.
  const { status, stdout } = spawnSync(command, {
    shell: true,
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  const passphrase = status === 0 ? stdout.replace(/\r?\n$/, "") : "";
  if (passphrase !== "") return passphrase;
  const outcome =
    status === 0 ? "printed nothing" : `failed${status === null ? "" : ` with exit code ${status}`}`;
  throw new PravoError("failure", `${variable}_COMMAND ${outcome}`, {
    hint: "It must print the state's key and exit with 0.",
  });
}
