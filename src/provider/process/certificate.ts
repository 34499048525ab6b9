// node:crypto can sign but cannot issue certificates, and one self-signed certificate is all that is needed.
import { generateKeyPairSync, randomBytes, sign, X509Certificate } from "node:crypto";

/** Both in PEM. */
export interface Credentials {
  readonly certificate: string;
  readonly key: string;
}

export const CERTIFICATE_NAME = "localhost";

const TAG = { integer: 2, bits: 3, octets: 4, oid: 6, utf8: 12, time: 0x17, sequence: 0x30, set: 0x31 };
const FIELD = { version: 0xa0, extensions: 0xa3, dnsName: 0x82 };
const OID = { ecdsaWithSha256: "2a8648ce3d040302", commonName: "550403", subjectAltName: "551d11" };
const YEAR = 365 * 24 * 60 * 60 * 1000;

/** A fresh key and its certificate, which the other side trusts alone. The key never leaves memory. */
export function issueCredentials(): Credentials {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const host = Buffer.from(CERTIFICATE_NAME);
  const algorithm = sequence(oid(OID.ecdsaWithSha256));
  const name = sequence(der(TAG.set, sequence(oid(OID.commonName), der(TAG.utf8, host))));
  const altName = sequence(oid(OID.subjectAltName), der(TAG.octets, sequence(der(FIELD.dnsName, host))));
  const body = sequence(
    der(FIELD.version, der(TAG.integer, Buffer.of(2))),
    der(TAG.integer, Buffer.of(1), randomBytes(15)),
    algorithm,
    name,
    sequence(time(Date.now() - YEAR), time(Date.now() + YEAR)),
    name,
    publicKey.export({ type: "spki", format: "der" }),
    der(FIELD.extensions, sequence(altName)),
  );
  const signature = der(TAG.bits, Buffer.of(0), sign("sha256", body, privateKey));
  return {
    certificate: new X509Certificate(sequence(body, algorithm, signature)).toString(),
    key: privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
  };
}

function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size =
    length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.of(tag, ...size), content]);
}

function sequence(...parts: Buffer[]): Buffer {
  return der(TAG.sequence, ...parts);
}

function oid(hex: string): Buffer {
  return der(TAG.oid, Buffer.from(hex, "hex"));
}

function time(milliseconds: number): Buffer {
  const digits = new Date(milliseconds).toISOString().replace(/\D/g, "");
  return der(TAG.time, Buffer.from(`${digits.slice(2, 14)}Z`));
}
