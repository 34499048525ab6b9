import { Flags } from "@oclif/core";
import { shortSource, type ProviderSource } from "../../src/model/provider-source.ts";
import type { GeneratedPackage } from "../../src/engine/operations/init.ts";
import { counted } from "../../src/model/text.ts";
import type { InstallProgress, OriginOptions } from "../../src/provider/install/context.ts";
import { warningLine } from "../../src/render/text.ts";
import { repeatable } from "./flags.ts";
import { stderr } from "./terminal.ts";

export const originFlags = {
  "plugin-dir": Flags.string({
    ...repeatable,
    helpValue: "DIR",
    summary: "Take providers from this directory and download nothing.",
  }),
  "provider-mirror": Flags.string({
    helpValue: "MIRROR",
    summary: "Download from this https mirror, or from conda-forge, instead of the registry.",
  }),
};

export function originOf(flags: { "plugin-dir"?: string[]; "provider-mirror"?: string }): OriginOptions {
  return { pluginDirs: flags["plugin-dir"], mirror: flags["provider-mirror"], onProgress: reportInstall };
}

function reportInstall(progress: InstallProgress): void {
  if (progress.kind !== "download") {
    stderr.print([progress.kind === "warning" ? warningLine(progress.message) : progress.message]);
  } else if (progress.received === 0) {
    const { source, version, platform, from } = progress;
    stderr.print([`Downloading ${shortSource(source)} v${version} for ${platform} from ${from}...`]);
  } else {
    const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);
    const { received, total } = progress;
    stderr.status(`  ${megabytes(received)}${total ? ` of ${megabytes(total)}` : ""} MB`);
  }
}

export function providerLine({
  localName,
  source,
  version,
}: {
  localName: string;
  source: ProviderSource;
  version: string;
}): string {
  return `${localName} = ${shortSource(source)} v${version}`;
}

export function packageLine({ changed, directory, counts }: GeneratedPackage): string {
  const { resources, dataSources, ephemerals, functions } = counts;
  const contents = `${counted(resources, "resource type")}, ${counted(dataSources, "data source")}, ${ephemerals} ephemeral, ${counted(functions, "function")}`;
  return `${changed ? "Generated" : "Up to date"} ${directory} (${contents})`;
}
