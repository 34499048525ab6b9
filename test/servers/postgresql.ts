// A PostgreSQL server on loopback.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { askConda } from "../../src/provider/install/conda.ts";
import { freePorts, LOOPBACK, type Servers } from "../support/server.ts";
import { condaProgram } from "../support/tools.ts";

const run = promisify(execFile);
const PACKAGE = "postgresql=18.6";
const installed = await condaProgram(PACKAGE, "postgres");

export const POSTGRESQL = { provider: "terraform-provider-postgresql=1.26.0", programs: [installed] };
export const ADMIN = "admin-7f3a91c2";

/**
 * `servers` must be unprivileged. `cue` is a file of the package `estate` that declares the provider as `$pg`, and
 * `env` is what it reads.
 */
export async function startPostgresql(servers: Servers) {
  const { dir, user } = servers;
  let prefix = join(dirname(installed!), "..");
  if (user.uid !== undefined) {
    // The user that it runs as cannot see into root's home, and a prefix cannot be moved.
    prefix = join(dir, "prefix");
    const env = { ...process.env, CONDA_REGISTER_ENVS: "false" };
    const { failure } = await askConda(["create", "--yes", "--prefix", prefix, PACKAGE], env);
    if (failure !== undefined) throw new Error(failure);
  }
  const [port] = await freePorts(1);
  writeFileSync(join(dir, "password"), ADMIN, { mode: 0o644 });
  const initial = [
    "-D",
    "data",
    "-U",
    "postgres",
    "-A",
    "scram-sha-256",
    "--pwfile=password",
    "-E",
    "UTF8",
    "-N",
  ];
  await run(join(prefix, "bin/initdb"), initial, { cwd: dir, env: {}, ...user });

  const sql = async (text: string, { role = "postgres", password = ADMIN, database = "postgres" } = {}) => {
    const args = ["-XAt", "-h", LOOPBACK, "-p", String(port), "-U", role, "-d", database, "-c", text];
    const { stdout } = await run(join(prefix, "bin/psql"), args, { env: { PGPASSWORD: password } });
    return stdout.split("\n").filter(Boolean);
  };
  const args = ["-D", "data", "-h", LOOPBACK, "-p", String(port), "-k", "", "-F"];
  await servers.start(join(prefix, "bin/postgres"), args, { ready: () => sql("select 1") });

  const cue = `package estate
import "pravo.dev/pravo"
import "pravo.dev/providers/hashicorp/postgresql"

admin: pravo.#SecretEnv & {name: "ADMIN_PASSWORD"}
$pg: postgresql.#Provider & {
	host: "${LOOPBACK}", port: ${port}, username: "postgres", password: admin.value, sslmode: "disable"
}
`;
  return { port, sql, cue, env: { ADMIN_PASSWORD: ADMIN } };
}
