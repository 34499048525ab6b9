// What a very large provider costs: pravo against OpenTofu on eleven AWS resources, served by moto.
import { join } from "node:path";
import { files } from "../../test/servers/aws-estate.ts";
import { AWS_PROVIDER, MOTO, startMoto } from "../../test/servers/moto.ts";
import { condaPlugins } from "../../test/servers/provider.ts";
import { Servers } from "../../test/support/server.ts";
import { condaProgram, referenceTofu } from "../../test/support/tools.ts";
import { Bench, race, ratio, spell, table } from "./measure.ts";
import { pravoBench, type Setting } from "./setting.ts";

const ROWS = [
  ["Validate", "validate", "validate", /Success!/],
  ["No-change plan", "plan", "plan -refresh=false", /No changes/],
  ["Full plan", "plan --full --refresh=all", "plan", /No changes/],
] as const;

export async function aws(setting: Setting): Promise<void> {
  const [moto, pluginDir] = [await condaProgram(MOTO, "moto_server"), await condaPlugins(AWS_PROVIDER)];
  if (moto === undefined || pluginDir === undefined) return;
  const program = setting.alone ? undefined : await referenceTofu();
  const servers = new Servers();
  const benches: Bench[] = [];
  try {
    const { env, providers } = await startMoto(servers, moto);
    const pravo = pravoBench({ ...setting, pluginDir }, env);
    const tofuEnv = { ...env, CHECKPOINT_DISABLE: "1", TF_CLI_ARGS: "-no-color" };
    const tofu = program === undefined ? undefined : new Bench([program], tofuEnv);
    benches.push(pravo, ...(tofu ? [tofu] : []));
    for (const [name, content] of Object.entries({ ...providers, ...files(false) })) {
      for (const bench of benches) bench.write(name, content);
    }
    await pravo.run("init");
    await pravo.run("apply --auto-approve", /11 added/);
    if (tofu) {
      await pravo.run(["state", "export-tfstate", join(tofu.directory, "terraform.tfstate")]);
      await tofu.run(["init", `-plugin-dir=${pluginDir}`]);
    }

    const row = table("On the AWS provider", ["Command", "pravo", "tofu", "Times faster"]);
    for (const [name, ours, theirs, expected] of ROWS) {
      const rival = tofu ? [() => tofu.run(theirs, expected)] : [];
      const [own, other] = await race(setting.rounds, () => pravo.run(ours, expected), ...rival);
      row(name, spell(own), other ? spell(other) : "", other ? ratio(other, own) : "");
    }
  } finally {
    for (const bench of benches) bench.dispose();
    await servers.stop();
  }
}
