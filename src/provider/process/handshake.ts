import { X509Certificate } from "node:crypto";

/** A provider refuses to serve unless its environment holds this. It is a convention, not a secret. */
export const MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

/** Where and how a provider listens. */
export interface Endpoint {
  readonly protocol: 5 | 6;
  readonly network: "unix" | "tcp";
  readonly address: string;
  /** In PEM. Absent only for a provider that someone else started. */
  readonly certificate?: string;
}

/** Anything else on standard output is a stray print. */
export function isHandshake(line: string): boolean {
  return /^\d+\|\d+\|/.test(line);
}

/** Reads `1|5|unix|SOCKET|grpc|CERTIFICATE`. */
export function parseHandshake(line: string): Required<Endpoint> {
  const [core, version, network, address, transport, certificate = ""] = line.trim().split("|");
  const protocol = Number(version);
  if (protocol !== 5 && protocol !== 6) {
    throw new Error(`it speaks protocol ${version}, and pravo speaks 5 and 6`);
  }
  if (core !== "1" || (network !== "unix" && network !== "tcp") || !address || transport !== "grpc") {
    throw new Error("it offers no gRPC connection");
  }
  try {
    const pem = new X509Certificate(Buffer.from(certificate, "base64")).toString();
    return { protocol, network, address, certificate: pem };
  } catch {
    throw new Error("it offers no certificate, so a connection to it would not be private");
  }
}
