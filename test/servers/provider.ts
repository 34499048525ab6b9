// Providers from conda-forge, which both tools take from the package's own directory.
import { dirname, join } from "node:path";
import { condaProgram } from "../support/tools.ts";

/** The filesystem mirror in a package such as `terraform-provider-aws=6.46.0`. Undefined if it cannot be had. */
export async function condaPlugins(spec: string): Promise<string | undefined> {
  const inBin = await condaProgram(spec, "provider");
  return inBin && join(dirname(inBin), "../plugins");
}

/** conda-forge files every provider under Terraform's registry and the namespace hashicorp. */
export function requiredProvider(name: string): string {
  return `terraform {
  required_providers {
    ${name} = { source = "registry.terraform.io/hashicorp/${name}" }
  }
}`;
}
