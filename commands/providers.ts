import { Flags } from "@oclif/core";
import type { Root } from "../src/index.ts";
import { shortSource } from "../src/model/provider-source.ts";
import type { HashedRelease, PlatformOptions } from "../src/provider/install/platforms.ts";
import { operand, PravoCommand } from "./frame/command.ts";
import { repeatable, specificationFlags } from "./frame/flags.ts";
import { originFlags, originOf, providerLine } from "./frame/install.ts";
import { withRoot } from "./frame/root.ts";
import { stdout } from "./frame/terminal.ts";
import { columns } from "../src/render/text.ts";

export class Providers extends PravoCommand {
  static override summary = "List the root's providers and where they are installed.";
  static override flags = specificationFlags;
  static override examples = ["pravo providers"];

  async run(): Promise<void> {
    const { flags } = await this.parse(Providers);
    const { rootProviders } = await import("./frame/schemas.ts");
    const providers = await withRoot(flags, (root) => rootProviders(root));
    stdout.answer(flags, {
      lines: providers.flatMap(({ location, ...provider }) => [
        providerLine(provider),
        `  ${location.kind === "binary" ? location.path : `attached at ${location.address}`}`,
      ]),
      document: providers.map(({ localName, source, version, schema }) => ({
        name: localName,
        source,
        version,
        protocol: schema.protocol,
      })),
    });
  }
}

export class ProvidersSchema extends PravoCommand {
  static override summary = "Print a provider's settings and all its types, as CUE.";
  static override args = {
    name: operand({ required: true, description: 'The name that "pravo providers" lists.' }),
  };
  static override flags = specificationFlags;
  static override examples = ["pravo providers schema local | less"];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(ProvidersSchema);
    const { rootProviders } = await import("./frame/schemas.ts");
    const { aligned, indent, providerFields } = await import("../src/spec/generate/definitions.ts");
    for (const { source, version, schema } of await withRoot(flags, (root) =>
      rootProviders(root, args.name),
    )) {
      const lines = [
        `// Provider ${source} v${version}`,
        "#Provider: {",
        ...indent(providerFields(source, schema)),
        "}",
      ];
      const text = aligned(lines.join("\n"));
      if (flags.json) stdout.json(new Map([[args.name, text]]));
      else stdout.text(text);
    }
  }
}

const platforms = { ...repeatable, delimiter: ",", helpValue: "OS_ARCH,..." } as const;

function platformOptions(
  { workspace: { root, home, env } }: Root,
  flags: Parameters<typeof originOf>[0] & { platforms?: string[] },
): PlatformOptions {
  return { root, home, env, platforms: flags.platforms, ...originOf(flags) };
}

function printReleases(flags: { json?: boolean }, verb: string, releases: readonly HashedRelease[]): void {
  const rows = releases.map(({ source, version, platform, hash }) => [
    `${verb} ${shortSource(source)} v${version}`,
    platform,
    hash,
  ]);
  stdout.answer(flags, {
    lines: rows.length > 0 ? columns(rows) : ["This root has no released provider."],
    document: releases.map(({ source, version, platform, hash }) => ({ source, version, platform, hash })),
  });
}

export class ProvidersLock extends PravoCommand {
  static override summary = "Add the hashes of other platforms to the lock file.";
  static override flags = {
    platforms: Flags.string({
      ...platforms,
      summary: "The platforms to cover. The default is linux and darwin on amd64 and arm64.",
    }),
    ...originFlags,
    ...specificationFlags,
  };
  static override examples = [
    "pravo providers lock",
    "pravo providers lock --platforms linux_amd64,windows_amd64",
  ];

  async run(): Promise<void> {
    const { flags } = await this.parse(ProvidersLock);
    const { lockProviders } = await import("../src/provider/install/platforms.ts");
    const releases = await withRoot(flags, async (root) =>
      lockProviders(await root.requirements(), platformOptions(root, flags)),
    );
    printReleases(flags, "Locked", releases);
  }
}

export class ProvidersMirror extends PravoCommand {
  static override summary = "Copy the root's providers to a directory, for use without a network.";
  static override args = {
    dir: operand({ required: true, description: "Where to put them; give it to init as --plugin-dir." }),
  };
  static override flags = {
    platforms: Flags.string({ ...platforms, summary: "The platforms to cover. The default is this one." }),
    ...originFlags,
    ...specificationFlags,
  };
  static override examples = ["pravo providers mirror vendor/providers"];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(ProvidersMirror);
    const { mirrorProviders } = await import("../src/provider/install/platforms.ts");
    const releases = await withRoot(flags, async (root) =>
      mirrorProviders(await root.requirements(), args.dir, platformOptions(root, flags)),
    );
    printReleases(flags, "Mirrored", releases);
  }
}
