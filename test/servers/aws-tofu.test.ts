// Between OpenTofu and pravo on AWS: a generated specification at its next edit, and a plan before Checkov.
import { execFile } from "node:child_process";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Servers } from "../support/server.ts";
import { actionsIn, TofuRoot } from "../support/tofu.ts";
import { condaProgram, referenceTofu } from "../support/tools.ts";
import { AWS_PROVIDER, MOTO, startMoto } from "./moto.ts";
import { condaPlugins } from "./provider.ts";

const moto = await condaProgram(MOTO, "moto_server");
const checkov = await condaProgram("checkov=3.2.489", "checkov");
const [program, pluginDir] = [await referenceTofu(), await condaPlugins(AWS_PROVIDER)];

const ESTATE = `
resource "aws_vpc" "net" { cidr_block = "10.1.0.0/16" }
data "aws_caller_identity" "me" {}

resource "aws_security_group" "web" {
  name_prefix = "web-"
  vpc_id      = aws_vpc.net.id
  lifecycle { create_before_destroy = true }
}
resource "aws_vpc_security_group_ingress_rule" "https" {
  security_group_id = aws_security_group.web.id
  cidr_ipv4         = "0.0.0.0/0"
  from_port         = 443
  to_port           = 443
  ip_protocol       = "tcp"
}
resource "aws_security_group" "inline" {
  name   = "inline"
  vpc_id = aws_vpc.net.id
  dynamic "ingress" {
    for_each = [22, 80, 443, 8080]
    content {
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = ["10.0.0.0/8"]
    }
  }
  egress {
    from_port       = 22
    to_port         = 22
    protocol        = "tcp"
    security_groups = [aws_security_group.web.id]
  }
}
resource "aws_security_group_rule" "ssh" {
  security_group_id        = aws_security_group.web.id
  source_security_group_id = aws_security_group.inline.id
  type                     = "ingress"
  from_port                = 22
  to_port                  = 22
  protocol                 = "tcp"
}

resource "aws_internet_gateway" "gw" { vpc_id = aws_vpc.net.id }
resource "aws_route_table" "public" { vpc_id = aws_vpc.net.id }
resource "aws_route" "out" {
  route_table_id         = aws_route_table.public.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.gw.id
}
resource "aws_subnet" "a" {
  vpc_id     = aws_vpc.net.id
  cidr_block = "10.1.1.0/24"
}
resource "aws_network_interface" "nic" { subnet_id = aws_subnet.a.id }
resource "aws_eip" "ip" {}
resource "aws_eip_association" "ip" {
  allocation_id        = aws_eip.ip.id
  network_interface_id = aws_network_interface.nic.id
}
resource "aws_default_network_acl" "default" {
  default_network_acl_id = aws_vpc.net.default_network_acl_id
  subnet_ids             = [aws_subnet.a.id]
  ingress {
    protocol   = -1
    rule_no    = 100
    action     = "allow"
    cidr_block = "0.0.0.0/0"
    from_port  = 0
    to_port    = 0
  }
}

data "aws_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["ec2.amazonaws.com"]
    }
  }
}
data "aws_iam_policy_document" "read" {
  statement {
    actions   = ["s3:GetObject"]
    resources = ["*"]
  }
}
resource "aws_iam_role" "worker" {
  name               = "worker"
  assume_role_policy = data.aws_iam_policy_document.trust.json
}
resource "aws_iam_role_policy" "read" {
  role   = aws_iam_role.worker.id
  policy = data.aws_iam_policy_document.read.json
}`;

const BY_HAND = `
ec2 = client("ec2")
[vpc] = [each["VpcId"] for each in ec2.describe_vpcs()["Vpcs"] if not each["IsDefault"]]
ours = [{"Name": "vpc-id", "Values": [vpc]}]
[acl] = ec2.describe_network_acls(Filters=ours)["NetworkAcls"]
ec2.create_network_acl_entry(NetworkAclId=acl["NetworkAclId"], RuleNumber=50, Protocol="-1", RuleAction="deny", Egress=False, CidrBlock="10.9.0.0/16")
[web] = [each for each in ec2.describe_security_groups(Filters=ours)["SecurityGroups"] if each["GroupName"].startswith("web-")]
ec2.authorize_security_group_ingress(GroupId=web["GroupId"], IpProtocol="tcp", FromPort=25, ToPort=25, CidrIp="0.0.0.0/0")`;

/** conda-forge's Checkov comes without its checks on connections, such as CKV_AWS_20, so this one stands for them. */
const HAS_VERSIONING = `
metadata: {id: CKV2_PRAVO_1, name: A bucket has versioning, category: BACKUP_AND_RECOVERY}
definition:
  and:
    - {cond_type: filter, attribute: resource_type, operator: within, value: [aws_s3_bucket]}
    - cond_type: connection
      operator: exists
      resource_types: [aws_s3_bucket]
      connected_resource_types: [aws_s3_bucket_versioning]`;

describe.skipIf([moto, checkov, program, pluginDir].includes(undefined))("AWS", () => {
  let servers: Servers;
  let aws: Awaited<ReturnType<typeof startMoto>>;
  const roots: TofuRoot[] = [];
  const newRoot = (files: Record<string, string>) => {
    const home = roots[0] && { PRAVO_HOME: roots[0].env.PRAVO_HOME };
    const setup = { program: program!, pluginDir: pluginDir! };
    roots.push(new TofuRoot(setup, { ...aws.providers, ...files }, { ...aws.env, ...home }));
    return roots.at(-1)!;
  };
  beforeAll(async () => {
    servers = new Servers();
    aws = await startMoto(servers, moto!);
  });
  afterAll(async () => {
    await Promise.allSettled(roots.map((each) => each.dispose()));
    await servers.stop();
  });

  test("a generated specification holds what was meant, so that edits plan as they would have", async () => {
    const root = newRoot({ "main.tf": ESTATE });
    await root.tofuInit();
    await root.tofu("apply", "-auto-approve");
    // Only a second read copies the separate rules and routes into their group and table.
    await root.tofu("apply", "-auto-approve", "-refresh-only");
    await root.ok("init");
    const { review } = await root.json("state import-tfstate terraform.tfstate --generate main.cue");
    expect(review).toMatchObject({
      "aws_route_table.public": ["route left out: managed by other resources"],
      "aws_eip.ip": expect.arrayContaining(["network_interface left out: managed by other resources"]),
    });
    const text = root.read("main.cue");
    expect(text).toContain("#Data.aws_caller_identity & {}");
    expect(text).toContain("security_groups: [aws_security_group.web.id]");
    expect(text).not.toMatch(/ignore_changes|"(igw|eni|sg)-/);
    expect(await root.ok("plan --full --refresh=all --detailed-exitcode")).toContain("No changes.");

    await aws.boto(BY_HAND);
    root.edit("main.cue", "s3:GetObject", "s3:PutObject");
    root.edit("main.cue", "ec2.amazonaws.com", "lambda.amazonaws.com");
    root.write({ "main.cue": root.read("main.cue").replaceAll("8080", "8081") });
    expect(actionsIn(await root.pravoPlan("--refresh=all"))).toEqual({
      "aws_default_network_acl.default": "update",
      "aws_iam_role.worker": "update",
      "aws_iam_role_policy.read": "update",
      "aws_security_group.inline": "update",
    });
    const shown = (await root.ok("show pravo.plan")).split("# aws_security_group.inline").at(-1);
    expect(shown?.match(/^ *[-+] +from_port: +\d+/gm)?.map((line) => line.replaceAll(" ", ""))).toEqual([
      "-from_port:8080",
      "+from_port:8081",
    ]);

    const { changes } = await root.json("plan --replace aws_security_group.web");
    const { after } = changes.find(({ addr }) => addr === "aws_security_group.web");
    expect(after).toMatchObject({
      name_prefix: "web-",
      name: { $unknown: true },
      ingress: { $unknown: true },
    });
  });

  test("default tags from the environment are found by every run that reads everything", async () => {
    const root = newRoot({
      "main.cue": 'package estate\nnet: $aws.#Resource.aws_vpc & {cidr_block: "10.2.0.0/16"}\n',
    });
    await root.ok("init");
    await root.ok("apply --auto-approve");
    root.env.TF_AWS_DEFAULT_TAGS_team = "blue";

    expect(await root.ok("plan")).toContain("The specification matches the state. 1 record was not read");
    expect(await root.ok("drift")).toContain("1 pending change from");
    expect(await root.run("plan --refresh --detailed-exitcode")).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(/net \(aws_vpc\) will be updated[^]*team: +"blue"/),
    });
    await root.ok("apply --auto-approve --refresh=expired");
    expect(await root.ok("plan --refresh")).toContain("Your infrastructure matches the configuration.");
  });

  test("Checkov finds in pravo's plan what it finds in OpenTofu's", async () => {
    const root = newRoot({
      "main.tf": `
resource "aws_s3_bucket" "open" { bucket = "open" }
resource "aws_s3_bucket" "closed" { bucket = "closed" }
resource "aws_s3_bucket_acl" "open" {
  bucket = aws_s3_bucket.open.id
  acl    = "public-read-write"
}
resource "aws_s3_bucket_versioning" "closed" {
  bucket = aws_s3_bucket.closed.id
  versioning_configuration { status = "Enabled" }
}`,
      "checks/versioning.yaml": HAS_VERSIONING,
      "main.cue": `package estate
open: $aws.#Resource.aws_s3_bucket & {bucket: "open"}
closed: $aws.#Resource.aws_s3_bucket & {bucket: "closed"}
aws_s3_bucket_acl: "open": $aws.#Resource.aws_s3_bucket_acl & {bucket: open.id, acl: "public-read-write"}
aws_s3_bucket_versioning: "closed": $aws.#Resource.aws_s3_bucket_versioning & {
	bucket: closed.id
	versioning_configuration: [{status: "Enabled"}]
}`,
    });
    await root.tofuInit();
    await root.ok("init");
    const failures = async (plan: unknown) => {
      root.write({ "plan.json": JSON.stringify(plan) });
      const argv = ["-f", "plan.json", "--framework", "terraform_plan", "--skip-download", "-o", "json"];
      argv.push("--external-checks-dir", "checks");
      // Checkov exits with 1 when a check fails.
      const report = await new Promise<string>((resolve) =>
        execFile(checkov!, argv, { cwd: root.dir, env: root.env, maxBuffer: 64 << 20 }, (_, stdout) =>
          resolve(stdout),
        ),
      );
      return JSON.parse(report)
        .results.failed_checks.map((each) => `${each.check_id} ${each.resource}`)
        .sort();
    };
    const plan = await root.pravoPlan();
    const ours = await failures(plan);
    expect(ours).toEqual(["CKV2_PRAVO_1 aws_s3_bucket.open"]);
    const theirs = await root.tofuPlan();
    expect(ours).toEqual(await failures(theirs));
    const expressions = ({ configuration }) =>
      Object.fromEntries(configuration.root_module.resources.map((each) => [each.address, each.expressions]));
    expect(expressions(plan)).toEqual(expressions(theirs));
    expect(plan.configuration.provider_config.aws.expressions).toMatchObject({
      region: { constant_value: "us-east-1" },
      secret_key: { constant_value: "(sensitive)" },
    });
  });
});
