import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, utimesSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Estate } from "../support/estate.ts";
import { bundleProvider } from "../support/test-provider.ts";

const EXAMPLE = join(import.meta.dirname, "../../examples/package");

async function serve(file) {
  const server = createServer((_, response) => response.end(readFileSync(file))).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}/app.tar.gz`;
}

test.for(["file", "URL"])(
  "from a %s, repacking is no change and editing a member is an update",
  async (origin) => {
    const root = new Estate();
    onTestFinished(() => root.dispose());
    cpSync(EXAMPLE, root.dir, { recursive: true });
    root.change(
      '"terraform-provider-edge"',
      JSON.stringify(bundleProvider("edge", join(EXAMPLE, "provider.ts"))),
    );
    if (origin === "URL")
      root.change('archive: "app.tar.gz"', `url: "${await serve(root.path("app.tar.gz"))}"`);
    const pack = (...members) => {
      execFileSync("tar", ["-czf", "app.tar.gz", "-C", "app", ...members], { cwd: root.dir });
      return readFileSync(root.path("app.tar.gz"));
    };

    const first = pack("main.wasm", "fastly.toml");
    await root.ok("init");
    await root.apply();
    utimesSync(root.path("app/main.wasm"), 1, 1);
    expect(pack("fastly.toml", "main.wasm")).not.toEqual(first);
    expect(await root.actions("--refresh=all")).toEqual({});

    root.edit("app/fastly.toml", "hello", "goodbye");
    const edited = pack("main.wasm", "fastly.toml");
    expect(await root.apply()).toMatch(
      /will be updated in-place[^]*source_code_hash: "\w{128}" -> "\w{128}"/,
    );
    expect(readFileSync(root.path("uploaded.tar.gz"))).toEqual(edited);

    // Someone else uploads the old package: the API's hash differs from the one that is specified.
    root.write({ "uploaded.tar.gz": first });
    expect(await root.actions("--refresh=all")).toEqual({ service: "update" });
  },
);
