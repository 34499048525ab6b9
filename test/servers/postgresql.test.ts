// A provider on the legacy SDK, with a write-only password.
import { LOOPBACK, Servers } from "../support/server.ts";
import { describeLifecycle, type Estate } from "./lifecycle.ts";
import { ADMIN, POSTGRESQL, startPostgresql } from "./postgresql.ts";
import { requiredProvider } from "./provider.ts";

const PASSWORDS = ["first-c41d8e07", "second-9b2f60aa"];

let servers: Servers | undefined;

async function start(): Promise<Estate> {
  servers = new Servers({ unprivileged: true });
  const { port, sql, cue, env } = await startPostgresql(servers);
  return {
    env: {
      ...env,
      APP_PASSWORD_1: PASSWORDS[0],
      APP_PASSWORD_2: PASSWORDS[1],
      TF_VAR_passwords: JSON.stringify(PASSWORDS),
    },
    secrets: [ADMIN, ...PASSWORDS],
    generatedInputs: { SECRET_POSTGRESQL_ROLE_APP_PASSWORD_WO: PASSWORDS[0] },
    providers: {
      "providers.cue": cue,
      "providers.tf": `${requiredProvider("postgresql")}
provider "postgresql" {
  host     = "${LOOPBACK}"
  port     = ${port}
  username = "postgres"
  password = "${ADMIN}"
  sslmode  = "disable"
}
`,
    },
    files,
    async observe() {
      const databases = await sql(
        "select datname, datconnlimit from pg_database where datname !~ '^(template|postgres)' order by 1",
      );
      const accepts = (password: string) =>
        sql("select 1", { role: "app", password }).then(
          () => true,
          () => false,
        );
      const inShop = (text: string) => (databases.length > 0 ? sql(text, { database: "shop" }) : []);
      return {
        roles: await sql(
          "select rolname, rolconnlimit from pg_roles where rolname !~ '^(pg_|postgres)' order by 1",
        ),
        databases,
        grants: await inShop(
          `select nspname, grantee::regrole, privilege_type from pg_namespace, aclexplode(nspacl)
           where nspname = 'orders' and grantee <> nspowner order by 2, 3`,
        ),
        passwords: await Promise.all(PASSWORDS.map(accepts)),
      };
    },
    observed: {
      created: {
        roles: ["app|5", "auditor|-1", "reader|-1"],
        databases: ["shop|-1"],
        grants: ["orders|reader|USAGE"],
        passwords: [true, false],
      },
      edited: {
        roles: ["app|9", "auditor|-1", "reader|-1"],
        databases: ["shop|20"],
        grants: ["orders|auditor|USAGE"],
        passwords: [false, true],
      },
      destroyed: { roles: [], databases: [], grants: [], passwords: [false, false] },
    },
    editActions: {
      "postgresql_database.shop": "update",
      "postgresql_grant.read": "delete,create role",
      "postgresql_role.app": "update",
    },
    drift: () => sql("alter role app connection limit 77; drop role reader"),
    driftActions: { "postgresql_role.app": "update", "postgresql_role.reader": "create" },
    stranger: {
      create: () => sql("create role visitor login createdb"),
      address: "postgresql_role.visitor",
      id: "visitor",
      cue: 'postgresql_role: visitor: $pg.#Resource.postgresql_role & {name: "visitor", login: true, create_database: true}',
    },
  };
}

function files(edited: boolean) {
  const [version, limit, connections, grantee] = edited ? [2, 9, 20, "auditor"] : [1, 5, -1, "reader"];
  return {
    "main.cue": `package estate
import "pravo.dev/pravo"

appPassword: pravo.#SecretEnv & {name: "APP_PASSWORD_${version}"}
postgresql_role: [Name=string]: $pg.#Resource.postgresql_role & {name: Name}
postgresql_role: {
	reader: {}
	auditor: {}
	app: {
		login:               true
		connection_limit:    ${limit}
		password_wo:         appPassword.value
		password_wo_version: "${version}"
		roles: [auditor.name]
	}
}
postgresql_database: shop: $pg.#Resource.postgresql_database & {
	name: "shop", owner: postgresql_role.app.name, connection_limit: ${connections}
}
postgresql_schema: orders: $pg.#Resource.postgresql_schema & {
	name: "orders", database: postgresql_database.shop.name, owner: postgresql_role.app.name
}
postgresql_grant: read: $pg.#Resource.postgresql_grant & {
	database:    postgresql_database.shop.name
	schema:      postgresql_schema.orders.name
	role:        postgresql_role.${grantee}.name
	object_type: "schema"
	privileges: ["USAGE"]
}
`,
    "main.tf": `
variable "passwords" {
  type      = list(string)
  ephemeral = true
}
resource "postgresql_role" "reader" { name = "reader" }
resource "postgresql_role" "auditor" { name = "auditor" }
resource "postgresql_role" "app" {
  name                = "app"
  login               = true
  connection_limit    = ${limit}
  password_wo         = var.passwords[${version - 1}]
  password_wo_version = "${version}"
  roles               = [postgresql_role.auditor.name]
}
resource "postgresql_database" "shop" {
  name             = "shop"
  owner            = postgresql_role.app.name
  connection_limit = ${connections}
}
resource "postgresql_schema" "orders" {
  name     = "orders"
  database = postgresql_database.shop.name
  owner    = postgresql_role.app.name
}
resource "postgresql_grant" "read" {
  database    = postgresql_database.shop.name
  schema      = postgresql_schema.orders.name
  role        = postgresql_role.${grantee}.name
  object_type = "schema"
  privileges  = ["USAGE"]
}
`,
  };
}

await describeLifecycle("PostgreSQL", POSTGRESQL, { start, stop: async () => servers?.stop() });
