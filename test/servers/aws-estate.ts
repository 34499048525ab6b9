// The same AWS resources in CUE and in HCL, for the lifecycle tests and the benchmark.
import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { ZipFile } from "yazl";

function zipOf(source: string): Promise<Buffer> {
  const zip = new ZipFile();
  zip.addBuffer(Buffer.from(source), "main.py");
  zip.end();
  return buffer(zip.outputStream);
}

const packages = await Promise.all(
  [1, 2].map((number) => zipOf(`def handle(event, context): return ${number}\n`)),
);
export const hashes = packages.map((zip) => createHash("sha256").update(zip).digest("base64"));

export const TRUST = JSON.stringify({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "lambda.amazonaws.com" } }],
});

export function files(edited: boolean) {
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
aws_security_group: db: $aws.#Resource.aws_security_group & {name: "db", vpc_id: aws_vpc.main.id}
// On the plugin framework, with an identity.
aws_vpc_security_group_ingress_rule: db: $aws.#Resource.aws_vpc_security_group_ingress_rule & {
	security_group_id: aws_security_group.db.id
	cidr_ipv4:         "10.1.0.0/16"
	ip_protocol:       "tcp"
	from_port:         5432
	to_port:           5432
}
// Its plan leaves a whole set of blocks unknown.
aws_secretsmanager_secret: key: $aws.#Resource.aws_secretsmanager_secret & {name: "key", recovery_window_in_days: 0}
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
resource "aws_security_group" "db" {
  name   = "db"
  vpc_id = aws_vpc.main.id
}
resource "aws_vpc_security_group_ingress_rule" "db" {
  security_group_id = aws_security_group.db.id
  cidr_ipv4         = "10.1.0.0/16"
  ip_protocol       = "tcp"
  from_port         = 5432
  to_port           = 5432
}
resource "aws_secretsmanager_secret" "key" {
  name                    = "key"
  recovery_window_in_days = 0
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
