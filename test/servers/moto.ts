// moto as a stand-in for AWS, and the settings that keep the AWS provider on it.
import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { freePorts, LOOPBACK, type Servers } from "../support/server.ts";
import { requiredProvider } from "./provider.ts";

export const MOTO = "moto=5.1.22";
export const AWS_PROVIDER = "terraform-provider-aws=6.46.0";

const SETTINGS = {
  region: "us-east-1",
  access_key: "testing",
  secret_key: "testing",
  skip_credentials_validation: true,
  skip_metadata_api_check: "true",
  skip_requesting_account_id: true,
  s3_use_path_style: true,
};

export async function startMoto(servers: Servers, program: string) {
  const [port] = await freePorts(1);
  const url = `http://${LOOPBACK}:${port}`;
  // The general endpoint covers the services that the settings do not name, and the proxy any other host.
  const proxy = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: LOOPBACK };
  const env = { AWS_ENDPOINT_URL: url, AWS_EC2_METADATA_DISABLED: "true", ...proxy };
  await servers.start(program, ["-H", LOOPBACK, "-p", String(port)], {
    env,
    ready: async () => (await fetch(`${url}/moto-api/`)).ok,
  });
  const endpoints = ["ec2", "iam", "lambda", "s3", "secretsmanager", "sts"].map((service) => [service, url]);
  const assignments = (entries: unknown[][], sign: string) =>
    entries.map(([name, value]) => `${name}${sign} ${JSON.stringify(value)}`).join("\n");

  return {
    env,
    providers: {
      "providers.cue": `package estate
import "pravo.dev/providers/hashicorp/aws"

$aws: aws.#Provider & {
${assignments(Object.entries(SETTINGS), ":")}
endpoints: [{
${assignments(endpoints, ":")}
}]
}
`,
      "providers.tf": `${requiredProvider("aws")}
provider "aws" {
${assignments(Object.entries(SETTINGS), " =")}
endpoints {
${assignments(endpoints, " =")}
}
}
`,
    },
    /** Runs Python that has `client(SERVICE)`, and gives the JSON of its `result`. */
    boto: async (script: string) => {
      const source = `import boto3, json
def client(service): return boto3.client(service, "us-east-1", endpoint_url="${url}", aws_access_key_id="testing", aws_secret_access_key="testing")
result = None
${script}
print(json.dumps(result))`;
      const options = { env: { ...env, HOME: servers.dir } };
      const { stdout } = await promisify(execFile)(join(dirname(program), "python"), ["-c", source], options);
      return JSON.parse(stdout);
    },
  };
}
