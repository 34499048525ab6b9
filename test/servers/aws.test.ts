// The largest provider there is: sets of rules, defaults, and a hash of uploaded code.
import { Servers } from "../support/server.ts";
import { condaProgram } from "../support/tools.ts";
import { files, hashes, TRUST } from "./aws-estate.ts";
import { describeLifecycle, type Estate } from "./lifecycle.ts";
import { AWS_PROVIDER, MOTO, startMoto } from "./moto.ts";

const moto = await condaProgram(MOTO, "moto_server");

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

await describeLifecycle(
  "AWS",
  { provider: AWS_PROVIDER, programs: [moto] },
  { start, stop: async () => servers?.stop() },
);
