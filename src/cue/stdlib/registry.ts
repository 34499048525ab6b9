import type { BuiltinPackage, Data } from "./builtin.ts";

const PACKAGES = new Map<string, () => Promise<BuiltinPackage>>([
  ["strings", async () => (await import("./strings.ts")).members],
  ["list", async () => (await import("./list.ts")).members],
  ["struct", async () => (await import("./struct.ts")).members],
  [
    "math",
    async () => {
      await (
        await import("./math/cephes.ts")
      ).compiled;
      return (await import("./math/math.ts")).members;
    },
  ],
  ["math/bits", async () => (await import("./math/bits.ts")).members],
  ["regexp", async () => (await import("./regexp.ts")).members],
  ["strconv", async () => (await import("./strconv/strconv.ts")).members],
  ["path", async () => (await import("./path/path.ts")).members],
  ["net", async () => (await import("./net/net.ts")).members],
  ["time", async () => (await import("./time/time.ts")).members],
  ["uuid", async () => (await import("./uuid.ts")).members],
  ["html", async () => (await import("./html.ts")).members],
  ["text/template", async () => (await import("./text/template/template.ts")).members],
  ["text/tabwriter", async () => (await import("./text/tabwriter.ts")).members],
  ["encoding/json", async () => (await import("./encoding/json.ts")).members],
  ["encoding/yaml", async () => (await import("./encoding/yaml.ts")).members],
  ["encoding/toml", async () => (await import("./encoding/toml.ts")).members],
  ["encoding/base64", async () => (await import("./encoding/base64.ts")).members],
  ["encoding/hex", async () => (await import("./encoding/hex.ts")).members],
  ["encoding/csv", async () => (await import("./encoding/csv.ts")).members],
  ["crypto/md5", async () => (await import("./crypto.ts")).md5],
  ["crypto/sha1", async () => (await import("./crypto.ts")).sha1],
  ["crypto/sha256", async () => (await import("./crypto.ts")).sha256],
  ["crypto/sha512", async () => (await import("./crypto.ts")).sha512],
  ["crypto/hmac", async () => (await import("./crypto.ts")).hmac],
  ["crypto/ed25519", async () => (await import("./crypto.ts")).ed25519],
  ["pravo.dev/cidr", async () => (await import("./net/cidr.ts")).members],
]);

/** The import paths of the standard library. */
export const builtinPaths: readonly string[] = [...PACKAGES.keys()];

/** Undefined if there is no such package. */
export async function loadBuiltinPackage(path: string): Promise<BuiltinPackage | undefined> {
  return PACKAGES.get(path)?.();
}

/** Why a package that the reference implementation has is missing here; undefined for any other path. */
export function whyUnsupported(path: string): string | undefined {
  if (path === "tool" || path.startsWith("tool/")) {
    return `package "${path}" is not supported: its tasks run only under "cue cmd"`;
  }
  return path === "encoding/openapi" ? `package "${path}" is not supported` : undefined;
}

/** Reads one document of an embedded file. The decoder throws `BuiltinError` or `NumberError`. */
export async function loadDecoder(encoding: "json" | "yaml" | "toml"): Promise<(text: string) => Data> {
  switch (encoding) {
    case "json":
      return (await import("./encoding/json-text.ts")).decodeJson;
    case "yaml":
      return (await import("./encoding/yaml-decode.ts")).decodeYaml;
    case "toml":
      return (await import("./encoding/toml.ts")).decodeToml;
  }
}
