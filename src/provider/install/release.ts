import { PravoError } from "../../model/diagnostic.ts";
import { DEFAULT_REGISTRY, partsOf, shortSource, type ProviderSource } from "../../model/provider-source.ts";
import { TERRAFORM_REGISTRY } from "../../model/tofu.ts";

/** One version of a provider, built for one platform. */
export interface Release {
  readonly source: ProviderSource;
  readonly version: string;
  /** `OS_ARCH`, in Go's words. */
  readonly platform: string;
}

export function nameOf({ source, version }: Pick<Release, "source" | "version">): string {
  return `${shortSource(source)} v${version}`;
}

export function archiveName({ source, version, platform }: Release): string {
  return `terraform-provider-${partsOf(source).type}_${version}_${platform}.zip`;
}

/** The addresses under which a local copy may be filed: Terraform's registry stands in for the default one. */
export function localAddresses(source: ProviderSource): readonly string[] {
  const { host, namespace, type } = partsOf(source);
  return host === DEFAULT_REGISTRY ? [source, `${TERRAFORM_REGISTRY}/${namespace}/${type}`] : [source];
}

const GO_NAMES = new Map([
  ["win32", "windows"],
  ["sunos", "solaris"],
  ["x64", "amd64"],
  ["ia32", "386"],
]);

export const THIS_PLATFORM: string = [process.platform, process.arch]
  .map((name) => GO_NAMES.get(name) ?? name)
  .join("_");

export function isPlatform(text: string): boolean {
  return /^[a-z0-9]+_[a-z0-9]+$/.test(text);
}

export function checkPlatforms(platforms: readonly string[]): void {
  const wrong = platforms.find((platform) => !isPlatform(platform));
  if (wrong === undefined) return;
  throw new PravoError("failure", `${JSON.stringify(wrong)} is not a platform`, {
    hint: "Write it as OS_ARCH, such as linux_amd64 or darwin_arm64.",
  });
}
