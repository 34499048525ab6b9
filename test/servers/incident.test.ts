// Follows docs/incident.md on Kubernetes and PostgreSQL, and asks the servers themselves what each step did.
import { delimiter } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { pages } from "../docs/markdown.ts";
import { Session } from "../docs/session.ts";
import { Servers } from "../support/server.ts";
import { DEPLOYMENTS, KUBERNETES, startKubernetes } from "./kubernetes.ts";
import { POSTGRESQL, startPostgresql } from "./postgresql.ts";
import { condaPlugins } from "./provider.ts";

const plugins = [await condaPlugins(KUBERNETES.provider), await condaPlugins(POSTGRESQL.provider)];
const isLacking = [...plugins, ...KUBERNETES.programs, ...POSTGRESQL.programs].includes(undefined);

const SERVICE = `package estate

#Service: {
	#name:        string
	#version:     string
	#connections: int

	role: $pg.#Resource.postgresql_role & {name: #name, login: true, connection_limit: #connections}
	database: $pg.#Resource.postgresql_database & {name: #name, owner: role.name}
	app: $k8s.#Resource.kubernetes_deployment_v1 & {
		wait_for_rollout: false
		metadata: [{name: #name}]
		spec: [{
			selector: [{match_labels: app: #name}]
			template: [{
				metadata: [{labels: app: #name}]
				spec: [{container: [{
					name:  #name
					image: "\\(#name):\\(#version)"
					env: [{name: "PGDATABASE", value: database.name}, {name: "PGUSER", value: role.name}]
				}]}]
			}]
		}]
	}
	...
}
`;

const RELEASES = {
  41: `package estate

cart:     #Service & {#name: "cart", #version: "1.4", #connections: 20}
checkout: #Service & {#name: "checkout", #version: "2.0", #connections: 50}
search:   #Service & {#name: "search", #version: "3.1", #connections: 10}
`,
  42: `package estate

cart:     #Service & {#name: "cart", #version: "1.5", #connections: 20}
checkout: #Service & {#name: "checkout", #version: "2.1", #connections: 5}
search:   #Service & {#name: "search", #version: "3.2", #connections: 10}
checkout: audit: $pg.#Resource.postgresql_schema & {name: "audit", database: checkout.database.name}
`,
};

test.skipIf(isLacking)("one service of a release is taken back, and stays so until its fix", async () => {
  const [cluster, databases] = [new Servers(), new Servers({ unprivileged: true })];
  for (const servers of [cluster, databases]) onTestFinished(() => servers.stop());
  const [kubernetes, postgresql] = await Promise.all([startKubernetes(cluster), startPostgresql(databases)]);
  const session = new Session({
    ...kubernetes.env,
    ...postgresql.env,
    PRAVO_PLUGIN_DIR: plugins.join(delimiter),
  });
  onTestFinished(() => session.dispose());

  session.write({
    "kubernetes.cue": kubernetes.cue,
    "postgresql.cue": postgresql.cue,
    "service.cue": SERVICE,
    ".gitignore": "pravo.state\n",
  });
  await session.bash("git init --quiet; pravo init");
  for (const [number, text] of Object.entries(RELEASES)) {
    session.write({ "main.cue": text });
    await session.bash(`git add --all
git -c user.name=Ben -c user.email=ben@example.com commit --quiet --message 'Release ${number}'
PRAVO_ACTOR=pipeline pravo apply --auto-approve --reason 'Release ${number}'`);
  }
  const commit = (await session.bash("git rev-parse --short=12 HEAD")).trim();
  expect(await session.ok("state blame checkout.role connection_limit")).toContain(`pipeline  ${commit}  5`);
  const inCheckout = (text: string) => postgresql.sql(text, { database: "checkout" });
  await inCheckout("create table orders as select 'paid' as status");

  const observe = async (): Promise<string> => {
    const { items } = await kubernetes.api("GET", DEPLOYMENTS);
    return [
      ...items.map(({ spec }) => spec.template.spec.containers[0].image),
      ...(await postgresql.sql("select 'limit=' || rolconnlimit from pg_roles where rolname = 'checkout'")),
      ...(await inCheckout("select nspname from pg_namespace where nspname = 'audit'")),
    ].join(" ");
  };
  const seen = [await observe()];
  for (const block of pages.find(({ path }) => path === "docs/incident.md")!.blocks) {
    await session.follow([block]);
    const now = await observe();
    if (now !== seen.at(-1)) seen.push(now);
  }
  expect(seen).toEqual([
    "cart:1.5 checkout:2.1 search:3.2 limit=5 audit",
    "cart:1.5 checkout:2.0 search:3.2 limit=50",
    "cart:1.5 checkout:2.0 search:3.3 limit=50",
    "cart:1.5 checkout:2.2 search:3.3 limit=60 audit",
    "cart:1.5 checkout:2.2 search:3.2 limit=60 audit",
  ]);
  expect(await inCheckout("select status from orders")).toEqual(["paid"]);
});
