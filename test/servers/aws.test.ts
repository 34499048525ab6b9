// The largest provider there is: sets of rules, defaults, and a hash of uploaded code.
import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { ZipFile } from "yazl";
import { Servers } from "../support/server.ts";
import { condaProgram } from "../support/tools.ts";
import { describeLifecycle, type Estate } from "./lifecycle.ts";
import { AWS_PROVIDER, MOTO, startMoto } from "./moto.ts";

const moto = await condaProgram(MOTO, "moto_server");

function zipOf(source: string): Promise<Buffer> {
  const zip = new ZipFile();
  zip.addBuffer(Buffer.from(source), "main.py");
  zip.end();
  return buffer(zip.outputStream);
}

const packages = await Promise.all(
  [1, 2].map((number) => zipOf(`def handle(event, context): return ${number}\n`)),
);
const hashes = packages.map((zip) => createHash("sha256").update(zip).digest("base64"));

const OBSERVE = `
ec2, iam, s3, functions = map(client, ["ec2", "iam", "s3", "lambda"])
vpcs = [vpc for vpc in ec2.describe_vpcs()["Vpcs"] if not vpc["IsDefault"]]
ours = [{"Name": "vpc-id", "Values": [vpc["VpcId"] for vpc in vpcs] or ["none"]}]
web = ec2.describe_security_groups(Filters=[{"Name": "group-name", "Values": ["web"]}])["SecurityGroups"]
result = {
  "vpcs": [[vpc["CidrBlock"], *(tag["Value"] for tag in vpc["Tags"])] for vpc in vpcs],
  "subnets": sorted(subnet["CidrBlock"] for subnet in ec2.describe_subnets(Filters=ours)["Subnets"]),
  "ports": sorted(rule["FromPort"] for group in web for rule in group["IpPermissions"]),
  "roles": sorted(role["RoleName"] for role in iam.list_roles()["Roles"]),
  "buckets": {b["Name"]: s3.get_bucket_versioning(Bucket=b["Name"]).get("Status") for b in s3.list_buckets()["Buckets"]},
  "functions": {f["FunctionName"]: f["CodeSha256"] for f in functions.list_functions()["Functions"]},
}`;

const DRIFT = `
ec2 = client("ec2")
[web] = ec2.describe_security_groups(Filters=[{"Name": "group-name", "Values": ["web"]}])["SecurityGroups"]
ec2.authorize_security_group_ingress(GroupId=web["GroupId"], IpProtocol="tcp", FromPort=22, ToPort=22, CidrIp="0.0.0.0/0")
ec2.create_tags(Resources=[web["VpcId"]], Tags=[{"Key": "Name", "Value": "renamed"}])
[subnet] = ec2.describe_subnets(Filters=[{"Name": "cidr-block", "Values": ["10.1.1.0/24"]}])["Subnets"]
ec2.delete_subnet(SubnetId=subnet["SubnetId"])`;

const TRUST = JSON.stringify({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "lambda.amazonaws.com" } }],
});

let servers: Servers | undefined;

async function start(): Promise<Estate> {
  servers = new Servers();
  const { env, providers, boto } = await startMoto(servers, moto!);
  const constant = { roles: ["worker"], buckets: { assets: "Enabled" } };
  return {
    env,
    providers,
    files,
    observe: () => boto(OBSERVE),
    observed: {
      created: {
        ...constant,
        vpcs: [["10.1.0.0/16", "main-1"]],
        subnets: ["10.1.1.0/24", "10.1.2.0/24"],
        ports: [80, 443],
        functions: { worker: hashes[0] },
      },
      edited: {
        ...constant,
        vpcs: [["10.1.0.0/16", "main-2"]],
        subnets: ["10.1.1.0/24", "10.1.3.0/24"],
        ports: [443, 8443],
        functions: { worker: hashes[1] },
      },
      destroyed: { vpcs: [], subnets: [], ports: [], roles: [], buckets: {}, functions: {} },
    },
    editActions: {
      "aws_lambda_function.worker": "update",
      "aws_security_group.web": "update",
      "aws_subnet.b": "delete,create cidr_block",
      "aws_vpc.main": "update",
    },
    drift: () => boto(DRIFT),
    driftActions: { "aws_security_group.web": "update", "aws_subnet.a": "create", "aws_vpc.main": "update" },
    stranger: {
      create: () =>
        boto(`client("iam").create_role(RoleName="visitor", AssumeRolePolicyDocument='${TRUST}')`),
      address: "aws_iam_role.visitor",
      id: "visitor",
      cue: `aws_iam_role: visitor: $aws.#Resource.aws_iam_role & {name: "visitor", assume_role_policy: #"${TRUST}"#}`,
    },
  };
}

function files(edited: boolean) {
  const [version, ports] = edited ? [2, "[8443, 443]"] : [1, "[80, 443]"];
  return {
    "worker.zip": packages[version - 1],
    "main.cue": `package estate
import (
	"encoding/json"
	"pravo.dev/pravo"
)

aws_vpc: main: $aws.#Resource.aws_vpc & {cidr_block: "10.1.0.0/16", tags: Name: "main-${version}"}
for name, number in {a: 1, b: ${version + 1}} {
	aws_subnet: (name): $aws.#Resource.aws_subnet & {
		vpc_id:            aws_vpc.main.id
		cidr_block:        "10.1.\\(number).0/24"
		availability_zone: "us-east-1\\(name)"
	}
}
aws_security_group: web: $aws.#Resource.aws_security_group & {
	name:   "web"
	vpc_id: aws_vpc.main.id
	ingress: [for port in ${ports} {protocol: "tcp", from_port: port, to_port: port, cidr_blocks: [aws_vpc.main.cidr_block]}]
	egress: [{protocol: "-1", from_port: 0, to_port: 0, cidr_blocks: ["0.0.0.0/0"]}]
}
aws_iam_role: worker: $aws.#Resource.aws_iam_role & {name: "worker", assume_role_policy: json.Marshal(${TRUST})}
aws_s3_bucket: assets: $aws.#Resource.aws_s3_bucket & {bucket: "assets"}
aws_s3_bucket_versioning: assets: $aws.#Resource.aws_s3_bucket_versioning & {
	bucket: aws_s3_bucket.assets.id
	versioning_configuration: [{status: "Enabled"}]
}
code: pravo.#Digest & {files: ["worker.zip"]}
aws_lambda_function: worker: $aws.#Resource.aws_lambda_function & {
	function_name:    "worker"
	role:             aws_iam_role.worker.arn
	runtime:          "python3.13"
	handler:          "main.handle"
	filename:         "worker.zip"
	source_code_hash: code.base64
	environment: [{variables: BUCKET: aws_s3_bucket.assets.id}]
}
network: pravo.#Output & {value: aws_vpc.main.id}
`,
    "main.tf": `
resource "aws_vpc" "main" {
  cidr_block = "10.1.0.0/16"
  tags       = { Name = "main-${version}" }
}
resource "aws_subnet" "a" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.1.1.0/24"
  availability_zone = "us-east-1a"
}
resource "aws_subnet" "b" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.1.${version + 1}.0/24"
  availability_zone = "us-east-1b"
}
resource "aws_security_group" "web" {
  name   = "web"
  vpc_id = aws_vpc.main.id
  dynamic "ingress" {
    for_each = ${ports}
    content {
      protocol    = "tcp"
      from_port   = ingress.value
      to_port     = ingress.value
      cidr_blocks = [aws_vpc.main.cidr_block]
    }
  }
  egress {
    protocol    = "-1"
    from_port   = 0
    to_port     = 0
    cidr_blocks = ["0.0.0.0/0"]
  }
}
resource "aws_iam_role" "worker" {
  name               = "worker"
  assume_role_policy = jsonencode(${TRUST})
}
resource "aws_s3_bucket" "assets" { bucket = "assets" }
resource "aws_s3_bucket_versioning" "assets" {
  bucket = aws_s3_bucket.assets.id
  versioning_configuration { status = "Enabled" }
}
resource "aws_lambda_function" "worker" {
  function_name    = "worker"
  role             = aws_iam_role.worker.arn
  runtime          = "python3.13"
  handler          = "main.handle"
  filename         = "worker.zip"
  source_code_hash = filebase64sha256("worker.zip")
  environment { variables = { BUCKET = aws_s3_bucket.assets.id } }
}
output "network" { value = aws_vpc.main.id }
`,
  };
}

await describeLifecycle(
  "AWS",
  { provider: AWS_PROVIDER, programs: [moto] },
  { start, stop: async () => servers?.stop() },
);
