import { once } from "node:events";
import { get } from "node:http";
import { createServer, type AddressInfo } from "node:net";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { openState } from "../../src/state/open.ts";
import { apply } from "../state/facts.ts";
import { Scratch, scratch } from "../support/cli.ts";
import { serve } from "./support.ts";

/** A root with no specification to speak of, and a state with one apply. */
async function recorded(root: Scratch) {
  root.write({ "main.cue": "package main\n" });
  const store = await openState({ path: root.path("pravo.state") }, { env: {} });
  await apply(store, { web: { size: 1 } });
  await store.close();
  return root;
}

describe("a running server", () => {
  const root = new Scratch();
  let served: Awaited<ReturnType<typeof serve>>;
  beforeAll(async () => void (served = await serve(await recorded(root))));
  afterAll(() => root.dispose());

  test("prints an address on the loopback, with a token", () => {
    expect(served.link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
  });

  test.each(["", "page.js", "page.css", "api/timeline", "api/scene"])(
    "wants the token for /%s",
    async (route) => {
      const { origin } = new URL(served.url);
      expect((await fetch(served.url + route)).status).toBe(200);
      for (const prefix of ["/", `/${"0".repeat(32)}/`]) {
        const refused = await fetch(origin + prefix + route);
        expect([refused.status, await refused.text()]).toEqual([
          403,
          'Open the whole address that "pravo serve" printed.\n',
        ]);
      }
    },
  );

  test.each([
    ["localhost:8022", 200],
    ["shop.example", 403],
    ["localhost.example", 403],
    ["127.0.0.1.example:80", 403],
  ])("answers a request that names the host %s with %i", async (host, status) => {
    const [response] = await once(get(served.url, { headers: { host }, agent: false }), "response");
    expect(response.resume().statusCode).toBe(status);
  });

  test("allows only its own files, and only reading", async () => {
    const policy = (await fetch(served.url)).headers.get("content-security-policy");
    expect(policy).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/);
    expect(policy).not.toMatch(/unsafe|\*|https?:/);
    expect((await fetch(`${served.url}api/scene`, { method: "POST" })).status).toBe(405);
    for (const route of ["LICENSES.txt", "api/constructor"])
      expect((await fetch(served.url + route)).status).toBe(404);
  });

  test("explains a point, an address or a plan that does not exist", async () => {
    expect((await served.ask("scene", { at: "head~9" })).message).toContain('unknown revision "head~9"');
    expect((await served.ask("detail", { address: "[" })).message).toBe('"[" is not an address');
    expect((await served.ask("scene", { plan: "saved" })).message).toBe("no saved plan is served");
  });
});

test("Ctrl-C ends it at once, though a page keeps its connection", async () => {
  const { running, ask } = await serve(await recorded(scratch()));
  expect((await ask("scene")).addresses).toEqual(["web"]);
  running.signal("SIGINT");
  expect((await running.done).code).toBe(0);
});

test("a port in use is an error", async () => {
  const taken = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void taken.close());
  await once(taken, "listening");
  const { port } = taken.address() as AddressInfo;
  const { code, stderr } = await (await recorded(scratch())).run(`serve --port ${port}`);
  expect([code, stderr.split("\n")[0]]).toEqual([1, `Error: cannot listen on port ${port}: it is in use`]);
});

test.each([
  ["serve", "there is no state to show yet"],
  ["serve --port 65536", "--port takes a whole number from 1 to 65535"],
  ["serve --show-sensitive", "the page never shows sensitive values"],
  ["serve main.cue", "main.cue is not a saved plan"],
])("%s is refused: %s", async (command, message) => {
  const root = scratch({ "main.cue": "package main\n" });
  const { code, stderr } = await root.run(command);
  expect(stderr).toContain(message);
  expect([code, root.exists("pravo.state")]).toEqual([1, false]);
});

test("damage is told to an open page, and stops a new server", async () => {
  const root = await recorded(scratch());
  const { ask } = await serve(root);
  root.write({ "pravo.state/log/CURRENT": null, "pravo.state/meta.json": "{" });
  expect((await ask("timeline")).message).toContain("is damaged");
  const { code, stderr } = await root.run("serve");
  expect(stderr).toContain("is damaged");
  expect(code).toBe(7);
});
