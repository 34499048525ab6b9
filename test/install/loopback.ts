// A provider registry and a network mirror on loopback, with a proxy that leads every host to them.
import { createHash, generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createProxy } from "node:http";
import { createServer } from "node:https";
import { connect } from "node:net";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { config as defaults, createMessage, enums, generateKey, PacketList, SignaturePacket } from "openpgp";
import selfsigned from "selfsigned";
import { onTestFinished } from "vitest";
import { THIS_PLATFORM } from "../../src/provider/install/release.ts";
import { scratch } from "../support/cli.ts";
import { providerBinary, providerVersion } from "../support/providers.ts";
import { zipOf } from "./archives.ts";

const HOSTS = [
  "registry.opentofu.org",
  "registry.test",
  "downloads.test",
  "mirror.test",
  "localhost",
  "my-corp.test",
];

const pair = generateKeyPairSync("rsa", { modulusLength: 2048 });
const identity = selfsigned.generate([{ name: "commonName", value: "loopback" }], {
  algorithm: "sha256",
  keyPair: {
    privateKey: pair.privateKey.export({ type: "pkcs1", format: "pem" }),
    publicKey: pair.publicKey.export({ type: "spki", format: "pem" }),
  },
  extensions: [
    { name: "basicConstraints", cA: true },
    {
      name: "subjectAltName",
      altNames: [...HOSTS.map((value) => ({ type: 2, value })), { type: 7, ip: "127.0.0.1" }],
    },
  ],
});

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

export async function signingKey(options = {}) {
  return (await generateKey({ userIDs: [{ name: "publisher" }], format: "object", ...options })).privateKey;
}

/** Made by hand, since OpenPGP.js would choose a strong hash for itself. */
export async function signatureOf(
  text: string,
  key,
  { date = new Date(), hash = "sha512", config = defaults } = {},
) {
  const [literal] = (await createMessage({ binary: Buffer.from(text) })).packets;
  const { keyPacket } = await key.getSigningKey(undefined, date, undefined, config);
  const packet = Object.assign(new SignaturePacket(), {
    signatureType: enums.signature.binary,
    publicKeyAlgorithm: keyPacket.algorithm,
    hashAlgorithm: enums.hash[hash],
  });
  await packet.sign(keyPacket, literal, date, true, {
    ...config,
    nonDeterministicSignaturesViaNotation: false,
  });
  return Buffer.from(PacketList.of(packet).write());
}

export const keysOf = (...keys) => ({
  gpg_public_keys: keys.map((key) => ({ ascii_armor: key.toPublic().armor() })),
});

export const publisher = await signingKey();

async function listen(server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {}))).listen(0, "127.0.0.1");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server, "listening");
  return server.address().port;
}

/** `routes` holds, by path, bytes, JSON or a handler. A test may change them to make the server misbehave. */
export async function loopback() {
  const routes = new Map([["/.well-known/terraform.json", { "providers.v1": "/v1/" }]]);
  const requests = [];
  const tunnels = [];
  const port = await listen(
    createServer({ key: identity.private, cert: identity.cert }, (request, response) => {
      requests.push({
        host: request.headers.host,
        path: request.url,
        authorization: request.headers.authorization,
      });
      const route = routes.get(request.url);
      if (route === undefined) response.writeHead(404).end();
      else if (typeof route === "function") route(response);
      else response.end(typeof route === "string" || Buffer.isBuffer(route) ? route : JSON.stringify(route));
    }),
  );
  const proxyPort = await listen(
    createProxy().on("connect", (request, client) => {
      tunnels.push(request.url);
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(connect(port, "127.0.0.1").on("error", () => client.destroy())).pipe(client);
    }),
  );

  /** The package is a few bytes that stand for a provider, unless `zip` is given. */
  async function publish(name: string, version: string, options = {}) {
    const { platform = THIS_PLATFORM, protocols = ["5.0"] } = options;
    const stem = `terraform-provider-${basename(name)}`;
    const zip =
      options.zip ?? (await zipOf({ [`${stem}_v${version}`]: `${version} ${platform}`, LICENSE: "text" }));
    const [os, arch] = platform.split("_");
    const filename = `${stem}_${version}_${platform}.zip`;
    const path = `/files/${filename}`;
    const sums = `${"0".repeat(64)}  other.zip\n${sha256(zip)}  ${filename}\n`;
    const listing = {
      protocols,
      filename,
      shasum: sha256(zip),
      download_url: `https://downloads.test${path}`,
      shasums_url: `${path}.sums`,
      shasums_signature_url: `${path}.sig`,
      signing_keys: keysOf(publisher),
    };
    const archive = { url: listing.download_url, hashes: [`zh:${sha256(zip)}`] };
    const document = (at, empty) => routes.get(at) ?? routes.set(at, empty).get(at);
    document(`/v1/${name}/versions`, { versions: [] }).versions.push({
      version,
      protocols,
      platforms: [{ os, arch }],
    });
    document(`/mirror/registry.opentofu.org/${name}/index.json`, { versions: {} }).versions[version] = {};
    document(`/mirror/registry.opentofu.org/${name}/${version}.json`, { archives: {} }).archives[platform] =
      archive;
    routes.set(`/v1/${name}/${version}/download/${os}/${arch}`, listing);
    routes
      .set(path, zip)
      .set(`${path}.sums`, sums)
      .set(`${path}.sig`, await signatureOf(sums, publisher));
    return { listing, archive, path, sums, zip, hash: `sha256:${sha256(zip)}` };
  }

  async function publishReal(name) {
    const binary = providerBinary(name);
    const zip = await zipOf({ [basename(binary)]: { content: readFileSync(binary), mode: 0o100755 } });
    return publish(`hashicorp/${name}`, providerVersion(name), { zip });
  }

  const env = {
    HTTPS_PROXY: `http://127.0.0.1:${proxyPort}`,
    SSL_CERT_FILE: scratch({ "ca.pem": identity.cert }).path("ca.pem"),
    NODE_OPTIONS: `--import=${pathToFileURL(`${import.meta.dirname}/../support/offline.mjs`)}`,
    PRAVO_PLUGIN_DIR: undefined,
  };
  return { routes, requests, tunnels, port, env, publish, publishReal };
}
