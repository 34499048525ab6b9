import { open } from "node:fs/promises";
import { messageOf, PravoError } from "../model/diagnostic.ts";
import { shortSource } from "../model/provider-source.ts";
import type { InstalledProvider, Plugin, PluginOptions } from "./plugin.ts";
import type { Connection } from "./process/connection.ts";
import { cacheSlot, readCachedSchema, writeCachedSchema, type CacheSlot } from "./schema-cache.ts";
import { openSchema, type WireSchema } from "./wire/schema.ts";

export function createPlugin(installed: InstalledProvider, options: PluginOptions): Plugin {
  let loading: Promise<WireSchema> | undefined;
  const schema = (): Promise<WireSchema> => (loading ??= loadSchema(installed, options));
  return {
    source: installed.source,
    version: installed.version,
    schema,
    async start() {
      const [known, { GrpcProvider }] = await Promise.all([schema(), import("./grpc-provider.ts")]);
      const connection = await connect(installed, options);
      try {
        if (!known.isSchemaCallOptional) await connection.askForSchema();
      } catch (error) {
        await connection.close();
        throw error;
      }
      return new GrpcProvider(connection, known);
    },
  };
}

async function loadSchema(installed: InstalledProvider, options: PluginOptions): Promise<WireSchema> {
  const slot = await slotOf(installed, options.home);
  const cached = slot && (await readCachedSchema(slot));
  if (cached) return openSchema(cached);
  const connection = await connect(installed, options);
  const raw = await connection.fetchSchema().finally(() => connection.close());
  if (slot) await writeCachedSchema(slot, raw);
  return openSchema(raw);
}

/** A provider under development that is reattached, or run by a script, can change while no file of ours does. */
async function slotOf(
  { source, version, location }: InstalledProvider,
  home: string,
): Promise<CacheSlot | undefined> {
  if (location.kind === "reattach") return undefined;
  try {
    if (version === "dev" && (await isScript(location.path))) return undefined;
    return await cacheSlot(home, location.path);
  } catch (cause) {
    throw new PravoError("failure", `provider ${shortSource(source)} cannot be read: ${messageOf(cause)}`, {
      hint: version === "dev" ? "Check its $path." : "Run `pravo init` to install it again.",
      cause,
    });
  }
}

async function isScript(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(2), 0, 2, 0).finally(() => file.close());
  return buffer.toString() === "#!";
}

/** gRPC is slow to load, and a run that starts no provider never needs it. */
async function connect(installed: InstalledProvider, options: PluginOptions): Promise<Connection> {
  const { Connection } = await import("./process/connection.ts");
  return Connection.open(installed, options);
}
