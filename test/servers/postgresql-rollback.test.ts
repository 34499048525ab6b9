// A rollback across an import or a `state rm` changes who manages a database, and leaves its data alone.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { Servers } from "../support/server.ts";
import { POSTGRESQL, startPostgresql } from "./postgresql.ts";
import { condaPlugins } from "./provider.ts";

const pluginDir = await condaPlugins(POSTGRESQL.provider);

const database = (name: string, rest = "") =>
  `package estate\n${name}: $pg.#Resource.postgresql_database & {name: "${name}", ${rest}}\n`;

describe.skipIf([pluginDir, ...POSTGRESQL.programs].includes(undefined))("a rollback on PostgreSQL", () => {
  let servers: Servers | undefined;
  let server: Awaited<ReturnType<typeof startPostgresql>>;
  beforeAll(async () => {
    servers = new Servers({ unprivileged: true });
    server = await startPostgresql(servers);
  });
  afterAll(() => servers?.stop());

  /** A root that has applied one database. */
  async function managing(name: string) {
    const files = { "providers.cue": server.cue, "main.cue": database(name) };
    const root = scratch(files, { ...server.env, PRAVO_PLUGIN_DIR: pluginDir });
    await root.ok("init");
    await root.ok("apply --auto-approve");
    const managed = async () => (await root.ok("state list")).match(/^\S+/gm);
    return { root, managed };
  }
  const fill = (name: string) =>
    server.sql("create table orders as select 'paid' as status", { database: name });
  const ordersIn = (name: string) => server.sql("select status from orders", { database: name });

  test("forgets a database that was imported since, and does not drop it", async () => {
    const { root, managed } = await managing("shop");
    await server.sql("create database legacy");
    await fill("legacy");
    root.write({ "legacy.cue": database("legacy", '$import: "legacy"') });
    await root.ok("apply --auto-approve");
    expect(await managed()).toEqual(["legacy", "shop"]);

    expect(await root.ok("rollback --to head~1 --auto-approve")).toContain("0 added, 0 changed, 0 destroyed");
    expect(await managed()).toEqual(["shop"]);
    expect(await ordersIn("legacy")).toEqual(["paid"]);
  });

  test("adopts a database that was forgotten since, and does not create it again", async () => {
    const { root, managed } = await managing("ledger");
    await fill("ledger");
    await root.ok("state tag managed");
    await root.ok("state rm ledger", { input: "yes\n" });
    root.write({ "main.cue": database("reports") });
    await root.ok("apply --auto-approve");
    expect(await managed()).toEqual(["reports"]);

    expect(await root.ok("rollback --to managed --auto-approve")).toContain(
      "0 added, 0 changed, 1 destroyed",
    );
    expect(await managed()).toEqual(["ledger"]);
    expect(await ordersIn("ledger")).toEqual(["paid"]);
    root.write({ "main.cue": database("ledger") });
    expect(await root.ok("plan --full --refresh=all --detailed-exitcode")).toContain("No changes.");
  });
});
