// A provider small enough to publish many times over, and a root that the real command installs it in.
import { readFileSync } from "node:fs";
import { scratch } from "../support/cli.ts";
import { testProviderPath } from "../support/test-provider.ts";
import { zipOf } from "./archives.ts";

export const EXECUTABLE = "terraform-provider-thing.cjs";

export function packageOf(more = {}): Promise<Buffer> {
  return zipOf({ [EXECUTABLE]: { content: readFileSync(testProviderPath), mode: 0o100755 }, ...more });
}

/** `host` is as an import path spells it. */
export function rootWanting(env, host = "registry.test") {
  const main = `package main
import "pravo.dev/providers/${host}/acme/thing"
$thing: thing.#Provider
web: $thing.#Resource.test_object & {name: "web"}
`;
  return scratch({ "main.cue": main }, env);
}
