// Publishers' keys of every kind, through the command: which libraries load depends on how it is packed.
import { generateKeyPairSync } from "node:crypto";
import { config as defaults, enums, PacketList, PrivateKey, reformatKey, SecretKeyPacket } from "openpgp";
import { expect, test } from "vitest";
import { keysOf, loopback, signatureOf, signingKey } from "./loopback.ts";
import { packageOf, rootWanting } from "./thing.ts";

const NOTHING = new Set();
const config = {
  ...defaults,
  minRSABits: 1024,
  rejectCurves: NOTHING,
  rejectMessageHashAlgorithms: NOTHING,
  rejectPublicKeyAlgorithms: NOTHING,
};
const userIDs = [{ name: "publisher" }];
const zip = await packageOf();

/** Every integer in a DER structure, also inside its bit and octet strings. */
function integersIn(der: Buffer): Buffer[] {
  if (der.length === 0) return [];
  const lengthBytes = der[1] < 0x80 ? 0 : der[1] - 0x80;
  const start = 2 + lengthBytes;
  const end = start + (lengthBytes === 0 ? der[1] : der.readUIntBE(2, lengthBytes));
  const body = der.subarray(der[start] === 0 && end > start + 1 ? start + 1 : start, end);
  const own = { 0x02: () => [body], 0x06: () => [] }[der[0]]?.() ?? integersIn(body);
  return [...own, ...integersIn(der.subarray(end))];
}

/** OpenPGP.js signs with DSA keys, but makes none. */
async function dsaKey() {
  const pair = generateKeyPairSync("dsa", { modulusLength: 1024, divisorLength: 160 });
  const [p, q, g, y] = integersIn(pair.publicKey.export({ type: "spki", format: "der" }));
  const x = integersIn(pair.privateKey.export({ type: "pkcs8", format: "der" })).at(-1);
  const packet = Object.assign(new SecretKeyPacket(), {
    algorithm: enums.publicKey.dsa,
    publicParams: { p, q, g, y },
    privateParams: { x },
    isEncrypted: false,
  });
  await packet.computeFingerprintAndKeyID();
  const privateKey = new PrivateKey(PacketList.of(packet));
  return (await reformatKey({ privateKey, userIDs, format: "object", config })).privateKey;
}

async function published(keys, signer, options = {}) {
  const server = await loopback();
  const release = await server.publish("acme/thing", "1.0.0", { zip });
  release.listing.signing_keys = keysOf(...keys);
  const sign = async (text: string) =>
    server.routes.set(`${release.path}.sig`, await signatureOf(text, signer, { config, ...options }));
  await sign(release.sums);
  return { root: rootWanting({ ...server.env, OPENTOFU_ENFORCE_GPG_EXPIRATION: "true" }), sign };
}

const onCurve = (curve: string) => () => signingKey({ type: "ecc", curve, subkeys: [], config });

test.for([
  ["a DSA key", dsaKey],
  ["an RSA key of 1024 bits", () => signingKey({ type: "rsa", rsaBits: 1024, subkeys: [], config })],
  ["a brainpool key", onCurve("brainpoolP384r1")],
  ["a secp256k1 key", onCurve("secp256k1")],
] as const)("checksums signed with %s are accepted, and no others", async ([, make]) => {
  const key = await make();
  const { root, sign } = await published([key], key);
  const { code, output } = await root.run("init");
  expect([code, output]).toEqual([0, expect.stringContaining(key.getKeyID().toHex().toUpperCase())]);
  await sign("other checksums");
  expect((await root.run("providers lock")).stderr).toContain("the signature of its checksums is not valid");
});

test.for([
  ["sha1", 0],
  ["md5", 1],
] as const)("a signature by %s ends init with status %i", async ([hash, code]) => {
  const key = await signingKey({ type: "rsa", rsaBits: 1024, subkeys: [], config });
  const { root } = await published([key], key, { hash });
  const refusal = expect.stringContaining(code === 0 ? "" : "Insecure hash algorithm");
  expect(await root.run("init")).toMatchObject({ code, stderr: refusal });
});

test("of several copies of a key, the latest word counts", async () => {
  const expired = await signingKey({ date: new Date("2020-01-01"), keyExpirationTime: 3600 });
  const renewed = (await reformatKey({ privateKey: expired, userIDs, format: "object" })).privateKey;
  const outcome = async (...keys) => (await published(keys, renewed)).root.run("init");
  expect(await outcome(expired, renewed)).toMatchObject({ code: 0 });
  expect(await outcome(renewed, expired)).toMatchObject({ code: 0 });
  expect((await outcome(expired)).stderr).toContain("has expired");
  expect((await outcome(renewed, await renewed.revoke())).stderr).toContain("is revoked");
});

test("a signing subkey that has expired counts as expired", async () => {
  const date = new Date("2020-01-01");
  const key = await signingKey({ date, subkeys: [{ sign: true, keyExpirationTime: 3600 }] });
  const { root } = await published([key], key, { date });
  expect((await root.run("init")).stderr).toContain("has expired");
});
