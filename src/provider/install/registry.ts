import { messageOf, PravoError } from "../../model/diagnostic.ts";
import { DEFAULT_REGISTRY, partsOf, shortSource, type ProviderSource } from "../../model/provider-source.ts";
import type { InstallOptions } from "./context.ts";
import { downloadArchive, openClient } from "./download.ts";
import { resolveUrl, type HttpClient } from "./http.ts";
import { listAt, textAt, textsAt } from "./json.ts";
import { UnreachableError, type Origin } from "./origin.ts";
import { nameOf, type Release } from "./release.ts";

const WITHOUT_THE_REGISTRY = `Behind a proxy, set HTTPS_PROXY. To do without the registry, run one of:
  pravo init --provider-mirror conda-forge              # needs micromamba, mamba or conda
  pravo init --provider-mirror https://mirror.example/  # a provider network mirror
  pravo init --plugin-dir ./providers                   # as filled by "pravo providers mirror"`;

interface Document {
  readonly url: URL;
  readonly json: unknown;
}

async function suggestingMirrors<Result>(work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof UnreachableError)) throw error;
    throw new UnreachableError(error.message, { hint: WITHOUT_THE_REGISTRY, cause: error.cause });
  }
}

async function discover(http: HttpClient, host: string): Promise<URL> {
  const document = await http.json(new URL(`https://${host}/.well-known/terraform.json`), host);
  const base = textAt(document?.json, "providers.v1");
  if (document && base !== undefined) return resolveUrl(base.replace(/\/?$/, "/"), document.url);
  throw new PravoError("failure", `${host} is not a provider registry`, {
    hint: "Check the host in the provider's import path.",
  });
}

function speaksOurProtocol(entry: unknown): boolean {
  const protocols = textsAt(entry, "protocols");
  return protocols.length === 0 || protocols.some((protocol) => /^[56](?:\.|$)/.test(protocol));
}

function untrusted(release: Release, reason: string): PravoError {
  return new PravoError("failure", `provider ${nameOf(release)} cannot be trusted: ${reason}`, {
    hint: "It was not installed. If this happens again, tell the provider's publisher.",
  });
}

function field(release: Release, { json }: Document, name: string): string {
  const value = textAt(json, name);
  if (value) return value;
  throw untrusted(release, `the registry gives no ${name}`);
}

/** The archive's hash, once the publisher's signed list of checksums has borne the registry out. */
async function provenHash(
  http: HttpClient,
  release: Release,
  listing: Document,
  { env, onProgress }: InstallOptions,
): Promise<string> {
  const shasum = field(release, listing, "shasum").toLowerCase();
  if (!/^[0-9a-f]{64}$/.test(shasum)) throw untrusted(release, "its checksum is not a SHA-256");
  const read = async (name: string): Promise<Buffer> =>
    http.document(resolveUrl(field(release, listing, name), listing.url));
  const filename = field(release, listing, "filename");
  const sums = await read("shasums_url");
  const lines = sums.toString().split("\n");
  if (!lines.some((line) => line.trim().replace(/\s+\*?/, " ") === `${shasum} ${filename}`)) {
    throw untrusted(release, `its list of checksums does not give ${shasum} for ${filename}`);
  }

  const keys = listAt(listing.json, "signing_keys", "gpg_public_keys").flatMap(
    (key) => textAt(key, "ascii_armor") ?? [],
  );
  if (keys.length === 0) {
    // OpenTofu's registry lacks the keys of many publishers.
    if (partsOf(release.source).host !== DEFAULT_REGISTRY || env.OPENTOFU_ENFORCE_GPG_VALIDATION === "true") {
      throw untrusted(release, "the registry lists no key to check its signature with");
    }
    const message = `the registry lists no key for ${nameOf(release)}, so its signature was not checked`;
    onProgress?.({ kind: "warning", message });
    return `sha256:${shasum}`;
  }

  const [signature, { verifySignature }] = await Promise.all([
    read("shasums_signature_url"),
    import("./signature.ts"),
  ]);
  const { keyId, expired } = await verifySignature(sums, signature, keys).catch((error: unknown) => {
    throw untrusted(release, `the signature of its checksums is not valid: ${messageOf(error)}`);
  });
  if (expired && env.OPENTOFU_ENFORCE_GPG_EXPIRATION === "true")
    throw untrusted(release, `key ${keyId} has expired`);
  const message = `${nameOf(release)} for ${release.platform} is signed by key ${keyId}`;
  onProgress?.(
    expired ? { kind: "warning", message: `${message}, which has expired` } : { kind: "note", message },
  );
  return `sha256:${shasum}`;
}

/** Asks the host in each provider's address, by the provider registry protocol. */
export function registries(options: InstallOptions): Origin {
  const http = openClient(options);
  const bases = new Map<string, Promise<URL>>();

  async function ask(source: ProviderSource, path: string): Promise<Document | undefined> {
    const { host, namespace, type } = partsOf(source);
    const base = bases.get(host) ?? discover(http, host);
    bases.set(host, base);
    return http.json(new URL(`${namespace}/${type}/${path}`, await base), host);
  }

  async function vouch(release: Release): Promise<{ url: URL; hash: string } | undefined> {
    const listing = await ask(
      release.source,
      `${release.version}/download/${release.platform.replace("_", "/")}`,
    );
    if (!listing) return undefined;
    if (!speaksOurProtocol(listing.json)) {
      throw new PravoError("failure", `provider ${nameOf(release)} speaks neither plugin protocol 5 nor 6`, {
        hint: "Choose another version with $version.",
      });
    }
    const url = resolveUrl(field(release, listing, "download_url"), listing.url);
    return { url, hash: await provenHash(http, release, listing, options) };
  }

  return {
    nameFor: (source) => partsOf(source).host,

    async versions(source, platform) {
      const document = await suggestingMirrors(ask(source, "versions"));
      for (const warning of textsAt(document?.json, "warnings")) {
        options.onProgress?.({ kind: "warning", message: `${shortSource(source)}: ${warning}` });
      }
      const isBuilt = (entry: unknown): boolean =>
        listAt(entry, "platforms").some(
          (built) => `${textAt(built, "os")}_${textAt(built, "arch")}` === platform,
        );
      return listAt(document?.json, "versions")
        .filter((entry) => speaksOurProtocol(entry) && isBuilt(entry))
        .flatMap((entry) => textAt(entry, "version") ?? []);
    },

    async signedHash(release) {
      return (await suggestingMirrors(vouch(release)))?.hash;
    },

    async fetch(release, scratch) {
      const vouched = await suggestingMirrors(vouch(release));
      if (!vouched) return undefined;
      const fetched = await suggestingMirrors(downloadArchive(http, vouched.url, release, scratch, options));
      if (fetched.hash === vouched.hash) return fetched;
      throw untrusted(release, `the download has the checksum ${fetched.hash} in place of ${vouched.hash}`);
    },

    close: () => http.close(),
  };
}
