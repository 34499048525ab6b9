import { PravoError } from "./diagnostic.ts";

/** `HOST/NAMESPACE/TYPE`, in lower case. */
export type ProviderSource = string & { readonly __brand: "ProviderSource" };

export const DEFAULT_REGISTRY = "registry.opentofu.org";

const SOURCE = /^(?:([a-z0-9][a-z0-9.-]*(?::\d+)?)\/)?([a-z0-9][\w-]*)\/([a-z0-9][\w.-]*)$/;

/** Takes `[HOST/]NAMESPACE/TYPE`. Each part is safe to use as a directory name. */
export function parseProviderSource(text: string): ProviderSource {
  const [, host = DEFAULT_REGISTRY, namespace, type] = SOURCE.exec(text.toLowerCase()) ?? [];
  if (namespace && type) return `${host.replace(/:443$/, "")}/${namespace}/${type}` as ProviderSource;
  throw new PravoError("specification", `${JSON.stringify(text)} is not a provider source`, {
    hint: "Write it as NAMESPACE/TYPE or HOST/NAMESPACE/TYPE, such as hashicorp/random.",
  });
}

export function partsOf(source: ProviderSource): { host: string; namespace: string; type: string } {
  const [host = "", namespace = "", type = ""] = source.split("/");
  return { host, namespace, type };
}

/** The source as people write it: without the default host. */
export function shortSource(source: ProviderSource): string {
  return source.startsWith(`${DEFAULT_REGISTRY}/`) ? source.slice(DEFAULT_REGISTRY.length + 1) : source;
}

/** What a root asks of one provider. */
export interface ProviderRequirement {
  readonly source: ProviderSource;
  /** `$version`. */
  readonly constraints?: string;
  /** `$path`, made absolute. */
  readonly path?: string;
}
