// The variables in which OpenTofu and Terraform look for a host's bearer token.
import type { Environment } from "./context.ts";

const PREFIX = "TF_TOKEN_";

/** The spelling that every shell can set. */
export function tokenVariable(host: string): string {
  return PREFIX + host.replaceAll("-", "__").replaceAll(/[.:]/g, "_");
}

/** Host names know no case, and a variable may spell `.`, `-` and `:` as they are. */
export function tokenOf(host: string, env: Environment): string | undefined {
  const wanted = tokenVariable(host);
  const isWanted = (name: string): boolean =>
    name.startsWith(PREFIX) && tokenVariable(name.slice(PREFIX.length).toLowerCase()) === wanted;
  return env[wanted] || Object.entries(env).find(([name, token]) => token && isWanted(name))?.[1];
}
