import { once } from "node:events";
import { createServer } from "node:http";
import { connect, type AddressInfo, type Socket } from "node:net";
import { pipeline } from "node:stream";
import { TLSSocket } from "node:tls";
import selfsigned from "selfsigned";
import { onTestFinished } from "vitest";
import { LOOPBACK } from "../support/server.ts";

/** A proxy whose every tunnel leads to a plain port on loopback, with TLS for `host` in front of it. */
export async function tunnelTo(port: number, host: string) {
  const { private: key, cert } = selfsigned.generate([{ name: "commonName", value: host }], {
    keySize: 2048,
    algorithm: "sha256",
    extensions: [
      { name: "basicConstraints", cA: true },
      { name: "subjectAltName", altNames: [{ type: 2, value: host }] },
    ],
  });
  const targets: (string | undefined)[] = [];
  const server = createServer().on("connect", ({ url }, client: Socket) => {
    targets.push(url);
    client.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    const secured = new TLSSocket(client, { isServer: true, key, cert });
    pipeline(secured, connect(port, LOOPBACK), secured, () => {});
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, LOOPBACK), "listening");
  return { url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`, certificate: cert, targets };
}
