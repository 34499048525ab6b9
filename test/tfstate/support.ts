import { describe, onTestFinished } from "vitest";
import type { Files, RunOptions } from "../support/cli.ts";
import { haveProviders, pluginDir } from "../support/providers.ts";
import { TofuRoot } from "../support/tofu.ts";
import { referenceTofu } from "../support/tools.ts";

const program = await referenceTofu();

export const describeWithTofu = describe.skipIf(!haveProviders || program === undefined);

export function tofuRoot(files: Files, env?: RunOptions["env"]): TofuRoot {
  const root = new TofuRoot({ program: program!, pluginDir }, files, env);
  onTestFinished(() => root.dispose());
  return root;
}

/** The text of a state file. */
export function tfstate(resources: object[], outputs = {}): string {
  return JSON.stringify({ version: 4, serial: 1, lineage: "test", outputs, resources });
}

/** A `terraform_data` as a state file lists it. */
export function valueResource(name: string, instances: object[] = [{}], fields = {}) {
  return {
    mode: "managed",
    type: "terraform_data",
    name,
    provider: 'provider["terraform.io/builtin/terraform"]',
    instances: instances.map((instance) => ({ schema_version: 0, attributes: { id: name }, ...instance })),
    ...fields,
  };
}
