// Providers that someone is working on. They have no version, and the lock file does not apply to them.
import { PravoError } from "../../model/diagnostic.ts";
import {
  parseProviderSource,
  partsOf,
  shortSource,
  type ProviderRequirement,
  type ProviderSource,
} from "../../model/provider-source.ts";
import type { InstalledProvider } from "../plugin.ts";
import type { Environment } from "./context.ts";
import { statOf } from "./files.ts";
import { entriesAt, memberAt, parseOrUndefined, textAt } from "./json.ts";
import { executableIn } from "./package.ts";
import { localAddresses } from "./release.ts";

type Location = InstalledProvider["location"];

function unusable(reason: string): PravoError {
  return new PravoError("failure", `TF_REATTACH_PROVIDERS ${reason}`, {
    hint: "Set it to the value that the provider printed when it was started with -debug, or unset it.",
  });
}

function sourceOf(key: string): ProviderSource {
  try {
    return parseProviderSource(key.includes("/") ? key : `hashicorp/${key}`);
  } catch {
    throw unusable(`names ${JSON.stringify(key)}, which is not a provider source`);
  }
}

function reattached(source: ProviderSource, text: string): Location | undefined {
  const json = parseOrUndefined(text);
  if (typeof json !== "object" || json === null || Array.isArray(json))
    throw unusable("is not a JSON object");
  const entries = new Map<string, unknown>(entriesAt(json).map(([key, entry]) => [sourceOf(key), entry]));
  const key = localAddresses(source).find((address) => entries.has(address));
  if (key === undefined) return undefined;
  const entry = entries.get(key);
  // Providers older than protocol 6 do not state their version.
  const protocol = memberAt(entry, "ProtocolVersion") || 5;
  const network = textAt(entry, "Addr", "Network");
  const address = textAt(entry, "Addr", "String");
  if ((textAt(entry, "Protocol") ?? "grpc") !== "grpc" || (protocol !== 5 && protocol !== 6)) {
    throw unusable(`gives ${key} a protocol other than 5 or 6 over gRPC`);
  }
  if ((network !== "unix" && network !== "tcp") || !address)
    throw unusable(`gives ${key} no unix or tcp address`);
  return { kind: "reattach", protocol, network, address };
}

function atPath(source: ProviderSource, path: string): Location {
  const stats = statOf(path);
  const executable = stats?.isDirectory() ? executableIn(path, source) : stats && path;
  if (executable) return { kind: "binary", path: executable };
  const fault = stats ? `holds no file named terraform-provider-${partsOf(source).type}` : "does not exist";
  throw new PravoError("failure", `the $path of provider ${shortSource(source)}, ${path}, ${fault}`, {
    hint: 'Build the provider there, or remove $path and run "pravo init" to install a release.',
  });
}

export function developmentProvider(
  { source, path }: ProviderRequirement,
  env: Environment,
): InstalledProvider | undefined {
  const running = env.TF_REATTACH_PROVIDERS ? reattached(source, env.TF_REATTACH_PROVIDERS) : undefined;
  const location = running ?? (path === undefined ? undefined : atPath(source, path));
  return location && { source, version: "dev", location };
}
