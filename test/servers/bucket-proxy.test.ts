// Proxies that open no tunnel to a bucket.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { Bucket } from "../../src/log/bucket/bucket.ts";
import { ACCESS_KEY, SECRET_KEY } from "../support/minio.ts";
import { LOOPBACK } from "../support/server.ts";

const SETTINGS = {
  bucket: "b",
  prefix: "",
  region: "us-east-1",
  endpoint: "https://bucket.test",
  pathStyle: true,
  accessKey: ACCESS_KEY,
  secretKey: SECRET_KEY,
};

async function askThrough(onTunnel: (client: Socket) => void, attempts = 1) {
  const logins: (string | undefined)[] = [];
  const server = createServer().on("connect", ({ headers }, client: Socket) => {
    logins.push(headers["proxy-authorization"]);
    onTestFinished(() => void client.destroy());
    onTunnel(client.on("error", () => {}).resume());
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, LOOPBACK), "listening");
  const proxyFor = () => `http://ana:100%@${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  const bucket = new Bucket(SETTINGS, { setting: "state", attempts, proxyFor });
  return { error: await bucket.get("key").catch((error: unknown) => error), logins };
}

test.each([403, 407])("a proxy that answers %i is named", async (status) => {
  const { error, logins } = await askThrough((client) => client.end(`HTTP/1.1 ${status} No\r\n\r\n`));
  expect(error).toMatchObject({ code: "io", hint: expect.stringContaining("HTTPS_PROXY") });
  expect(logins).toEqual([`Basic ${btoa("ana:100%")}`]);
});

test("a proxy that hangs up is asked again", async () => {
  const { error, logins } = await askThrough((client) => client.end(), 2);
  expect(error).toMatchObject({ code: "unreachable" });
  expect(logins.length).toBeGreaterThan(1);
});

test("the connection to a proxy that says nothing is closed, so that the process can end", async () => {
  const endings: Promise<unknown>[] = [];
  const { error } = await askThrough((client) =>
    endings.push(new Promise((resolve) => client.on("end", resolve).on("close", resolve))),
  );
  expect(error).toMatchObject({ code: "unreachable" });
  expect(await Promise.all(endings)).toHaveLength(1);
});
