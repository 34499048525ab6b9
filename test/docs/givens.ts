// The roots that the manual's examples take for granted.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { THIS_PLATFORM } from "../../src/provider/install/release.ts";
import { loopback } from "../install/loopback.ts";
import { providerVersion } from "../support/providers.ts";
import { CHECKOUT } from "./markdown.ts";
import { Session } from "./session.ts";

const ESTATE = `package estate

import (
	"pravo.dev/pravo"
	"pravo.dev/providers/hashicorp/local"
	"pravo.dev/providers/hashicorp/random"
)

$environments: pravo.#Environments & {
	lab: {state: "pravo.state", $default: true}
	live: {state: "live.state"}
}
$environment: _
$settings: state: path: $environment.state

$local:  local.#Provider
$random: random.#Provider

size: *1 | int @tag(size,type=int)

network: pravo.#Value & {input: "10.0.0.0/16"}
cache: pravo.#Value & {input: "\\(size) in \\(network.output)"}
legacy: pravo.#Value
db_password: $random.#Resource.random_string & {length: 16}
web: $local.#Resource.local_file & {filename: "web.conf", content: "release 1 on \\(network.output)"}

host: pravo.#Output & {value: "web.example.com"}
`;

/** Examples ask for dates and for "2h ago", so the history has to start early. */
const LONG_AGO = `const { now } = Date, behind = now() - Date.parse("2025-02-20T12:00:00Z");
Date.now = () => now() - behind;`;

async function buildEstate(): Promise<Session> {
  const root = new Session();
  root.write({ "main.cue": ESTATE, "../long-ago.mjs": LONG_AGO });
  // A provider would refuse a certificate from then, so the first apply starts none.
  await root.bash(`pravo init; rm -rf pravo.state
NODE_OPTIONS=--import=$PWD/../long-ago.mjs pravo apply --target network
pravo apply
pravo state tag before-upgrade`);
  root.edit("main.cue", "release 1", "release 2");
  await root.bash("pravo apply");
  root.edit("main.cue", "release 2", "release 3");
  await root.bash("pravo apply --replace db_password");
  return root;
}

const PLATFORMS = ["darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64", "windows_amd64"];

let estate: Promise<Session> | undefined;

export const GIVENS: Record<string, (session: Session) => Promise<void> | void> = {
  nothing() {},
  /** Applied three times. Each session gets a copy. */
  async estate(session) {
    const original = await (estate ??= buildEstate());
    cpSync(original.dir, session.dir, { recursive: true });
    cpSync(original.env.HOME!, session.env.HOME!, { recursive: true });
    session.write({ "../policy.cue": "summary: destroy: <=3\n" });
  },
  /** The packed app of examples/package, and its provider as `$edge`. */
  async edge(session) {
    const example = join(CHECKOUT, "examples/package");
    session.write({
      "edge.cue": `package main
import "pravo.dev/providers/pravo/edge"
$edge: edge.#Provider & {$path: ${JSON.stringify(example)}}`,
    });
    await session.bash(`tar -czf app.tar.gz -C '${example}/app' main.wasm fastly.toml`);
  },
  /** A root whose provider came from a registry on loopback, which has it for other platforms too. */
  async registry(session) {
    const server = await loopback();
    await server.publishReal("null");
    for (const platform of PLATFORMS.filter((each) => each !== THIS_PLATFORM))
      await server.publish("hashicorp/null", providerVersion("null"), { platform });
    Object.assign(session.env, server.env);
    await session.declare('import "pravo.dev/providers/hashicorp/null:null_"\n$null: null_.#Provider');
  },
};

/** These need a server or a browser, so tests in test/servers set them up. */
export const SERVED_GIVENS = ["aws", "bucket", "clone", "incident"];

export async function disposeOfGivens(): Promise<void> {
  await (await estate)?.dispose();
}
