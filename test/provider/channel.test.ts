// The channel against another implementation of gRPC.
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { promisify } from "node:util";
import { Server, ServerCredentials, status } from "@grpc/grpc-js";
import { expect, onTestFinished, test, vi } from "vitest";
import { issueCredentials, type Credentials } from "../../src/provider/process/certificate.ts";
import { Channel, STATUS } from "../../src/provider/process/channel.ts";
import { temporaryDirectory } from "./support.ts";

const same = (bytes) => bytes;

/** With `tls`, the server announces one certificate and presents another, or the same. */
async function serve(network: "unix" | "tcp" = "unix", tls?: Record<"announced" | "presented", Credentials>) {
  const server = new Server({ "grpc.max_receive_message_length": -1 });
  const hung = [];
  server.register("/t/Echo", ({ request }, answer) => answer(null, request), same, same, "unary");
  const refusal = { code: status.NOT_FOUND, details: "100% absent: é" };
  server.register("/t/Refuse", (_, answer) => answer(refusal), same, same, "unary");
  server.register("/t/Hang", (call) => hung.push(call), same, same, "unary");
  const spell = (call) =>
    call.request
      .toString()
      .split(" ")
      .forEach((word) => call.write(Buffer.from(word)));
  server.register("/t/Spell", spell, same, same, "serverStream");
  const socket = join(temporaryDirectory(), "s");
  const own = tls && issueCredentials();
  const pair = tls && {
    private_key: Buffer.from(tls.presented.key),
    cert_chain: Buffer.from(tls.presented.certificate),
  };
  const port = await promisify(server.bindAsync.bind(server))(
    network === "unix" ? `unix:${socket}` : "127.0.0.1:0",
    pair
      ? ServerCredentials.createSsl(Buffer.from(own!.certificate), [pair], true)
      : ServerCredentials.createInsecure(),
  );
  const channel = new Channel(
    {
      protocol: 6,
      network,
      address: network === "unix" ? socket : `127.0.0.1:${port}`,
      certificate: tls?.announced.certificate,
    },
    own,
  );
  onTestFinished(() => {
    channel.close();
    server.forceShutdown();
  });
  return { server, channel, hung };
}

test.for(["unix", "tcp"] as const)("calls of any size over %s each get their own answer", async (network) => {
  const { channel } = await serve(network);
  const requests = [0, 1, 16_379, 16_384, 65_535, 12 << 20, 3].map((size) => randomBytes(size));
  const answers = await Promise.all(requests.map((request) => channel.call("/t/Echo", request)));
  expect(answers.map((answer, index) => requests[index].equals(answer as Uint8Array))).not.toContain(false);
});

test("only the holder of the announced certificate is sent a call", async () => {
  const [announced, other] = [issueCredentials(), issueCredentials()];
  const genuine = await serve("unix", { announced, presented: announced });
  expect(await genuine.channel.call("/t/Echo", Buffer.of(1))).toEqual(Buffer.of(1));
  const { channel } = await serve("unix", { announced, presented: other });
  expect(await channel.call("/t/Echo", Buffer.of(1))).toMatchObject({
    status: STATUS.unavailable,
    message: expect.stringContaining("certificate"),
  });
});

test("a refusal has its status and text", async () => {
  const { channel } = await serve();
  expect(await channel.call("/t/Refuse", Buffer.of())).toMatchObject({
    status: 5,
    message: "100% absent: é",
  });
  expect(await channel.call("/t/Other", Buffer.of())).toMatchObject({ status: 12 });
});

test("a stream is heard message by message", async () => {
  const { channel } = await serve();
  const words = ["a", "", "b".repeat(40_000), "c"];
  const heard = [];
  channel.listen("/t/Spell", Buffer.from(words.join(" ")), (message) => heard.push(String(message)));
  await vi.waitFor(() => expect(heard).toEqual(words), 60_000);
});

test("when the server goes, calls in flight and later ones fail, and none is sent again", async () => {
  const { server, channel, hung } = await serve();
  const calls = [1, 2].map(() => channel.call("/t/Hang", Buffer.of()));
  await vi.waitFor(() => expect(hung).toHaveLength(2), 60_000);
  server.forceShutdown();
  for (const call of calls) expect(await call).toMatchObject({ status: STATUS.unavailable });
  expect(await channel.call("/t/Echo", Buffer.of())).toMatchObject({ status: STATUS.unavailable });
  expect(hung).toHaveLength(2);
});

test("a socket that nobody listens on is named", async () => {
  const address = join(temporaryDirectory(), "none");
  expect(
    await new Channel({ protocol: 5, network: "unix", address }).call("/t/Echo", Buffer.of()),
  ).toMatchObject({
    status: STATUS.unavailable,
    message: expect.stringContaining(address),
  });
});
