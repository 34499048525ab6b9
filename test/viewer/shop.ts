// A made-up estate with two weeks of history, written straight into a state. For pictures and measurements.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseProviderSource } from "../../src/model/provider-source.ts";
import type { TransactionKind } from "../../src/model/transaction.ts";
import type { Fact } from "../../src/state/events.ts";
import { openState } from "../../src/state/open.ts";
import type { Transaction } from "../../src/state/store.ts";
import { at, object, recorded, sources, started, versionOf } from "../state/facts.ts";

type Resource = [type: string, attributes: object, ...reads: string[]];
type Resources = Record<string, Resource | null>;

const HOUR = 3_600_000;
const aws = { provider: parseProviderSource("hashicorp/aws"), providerKey: "aws", providerVersion: "6.14.0" };

const subnet = (zone: string, block: number): Resource => [
  "aws_subnet",
  { availability_zone: `eu-west-1${zone}`, cidr_block: `10.0.${block}.0/24` },
  "network.vpc",
];
const firewall = (cidr: string): Resource => [
  "aws_security_group",
  { cidr_blocks: [cidr], port: 443 },
  "network.vpc",
];
const database = (size: string): Resource => [
  "aws_db_instance",
  { engine: "postgres", instance_class: `db.m7g.${size}`, secret: "correct horse" },
  "network.private",
];
const task = (name: string, release: string, ...reads: string[]): Resource => [
  "aws_ecs_task_definition",
  { family: name, image: `shop/${name}:${release}`, memory: 1024 },
  ...reads,
];
const service = (name: string, count: number): Resource => [
  "aws_ecs_service",
  { name, desired_count: count, launch_type: "FARGATE" },
  `${name}.task`,
];

/** Tenants of ten resources each, in regions. */
function tenants(count: number, release: string, keep = (_tenant: number, _part: string) => true): Resources {
  const regions = ["eu", "us", "apac", "latam"];
  const entries = Array.from({ length: count }, (_, tenant) => {
    const home = `tenants.${regions[tenant % regions.length]}.t${Math.floor(tenant / regions.length)}`;
    const parts: Record<string, Resource> = {
      key: ["aws_kms_key", { rotation: true }],
      bucket: ["aws_s3_bucket", { bucket: `shop-${tenant}` }, `${home}.key`],
      queue: ["aws_sqs_queue", { name: `shop-${tenant}` }, `${home}.key`],
      role: ["aws_iam_role", { name: `shop-${tenant}` }, `${home}.bucket`, `${home}.queue`],
      task: task("tenant", release, `${home}.role`, "data.orders"),
      service: ["aws_ecs_service", { desired_count: 2 }, `${home}.task`],
      ...Object.fromEntries(
        [0, 1, 2, 3].map((index) => [
          `alarms[${index}]`,
          ["aws_cloudwatch_metric_alarm", { threshold: index }, `${home}.service`],
        ]),
      ),
    };
    return Object.entries(parts).flatMap(([part, resource]) =>
      keep(tenant, part) ? [[`${home}.${part}`, resource]] : [],
    );
  });
  return Object.fromEntries(entries.flat());
}

function history(count: number): [TransactionKind, actor: string, reason: string, Resources][] {
  const release = (name: string, every: number) =>
    tenants(count, name, (tenant, part) => part === "task" && tenant % every === 0);
  return [
    [
      "apply",
      "platform",
      "Lay the network",
      {
        "network.vpc": ["aws_vpc", { cidr_block: "10.0.0.0/16" }],
        "network.public": subnet("a", 1),
        "network.private": subnet("b", 2),
        "network.firewall": firewall("10.0.0.0/16"),
        "data.orders": database("large"),
      },
    ],
    [
      "apply",
      "ci",
      "Launch the shop",
      {
        "data.sessions": ["aws_dynamodb_table", { hash_key: "session" }],
        "data.images": ["aws_s3_bucket", { bucket: "shop-images" }],
        "api.task": task("api", "1.0.0", "data.orders", "data.sessions"),
        "api.service": service("api", 2),
        "edge.certificate": ["aws_acm_certificate", { domain_name: "shop.example" }],
        "edge.balancer": ["aws_lb", { internal: false }, "network.public", "api.service", "edge.certificate"],
        "edge.dns": ["aws_route53_record", { name: "shop.example" }, "edge.balancer"],
        ...tenants(count, "1.0.0"),
      },
    ],
    [
      "apply",
      "ci",
      "Release 1.1",
      { "api.task": task("api", "1.1.0", "data.orders", "data.sessions"), ...release("1.1.0", 7) },
    ],
    [
      "apply",
      "ci",
      "Send mail in the background",
      {
        "mailer.queue": ["aws_sqs_queue", { name: "mail" }],
        "mailer.task": task("mailer", "1.1.0", "mailer.queue", "data.orders"),
        "mailer.service": service("mailer", 1),
      },
    ],
    ["apply", "platform", "A larger database", { "data.orders": database("xlarge") }],
    ["rollback", "on-call", "The larger database was no faster", { "data.orders": database("large") }],
    ["refresh", "nightly", "Look for drift", { "network.firewall": firewall("0.0.0.0/0") }],
    [
      "apply",
      "ci",
      "Keep sessions in Redis",
      {
        "data.cache": ["aws_elasticache_cluster", { engine: "redis" }, "network.private"],
        "data.sessions": null,
        "api.task": task("api", "1.2.0", "data.orders", "data.cache"),
        "api.service": service("api", 4),
        ...release("1.2.0", 3),
      },
    ],
    [
      "apply",
      "ci",
      "Release 1.3",
      { "mailer.task": task("mailer", "1.3.0", "mailer.queue", "data.orders"), ...release("1.3.0", 5) },
    ],
  ];
}

function factsOf(txn: Transaction, kind: TransactionKind, name: string, resource: Resource | null): Fact[] {
  if (!resource) return [started(name, "destroy"), { type: "ObjectDestroyed", address: at(name) }];
  const [type, attributes, ...reads] = resource;
  if (kind === "refresh")
    return [{ type: "DriftFound", record: versionOf(txn.state, name), object: object(attributes) }];
  return [
    started(name, txn.state.records.has(at(name)) ? "update" : "create"),
    recorded(txn, name, attributes, { ...aws, type, dependencies: reads.map(at) }),
  ];
}

/** Makes a root with 15 resources, and ten more for each tenant. Resolves to the transactions, oldest first. */
export async function writeShop(directory: string, tenantCount: number): Promise<string[]> {
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, "main.cue"), "package shop\n");
  let now = Date.parse("2026-03-02T09:12:00Z");
  const store = await openState({ path: join(directory, "pravo.state") }, { env: {}, now: () => now });
  const ids: string[] = [];
  for (const [kind, actor, reason, resources] of history(tenantCount)) {
    const txn = await store.begin({ kind, actor, reason, command: `pravo ${kind}` });
    const entries = Object.entries(resources);
    const added = entries.filter(([name]) => !txn.state.records.has(at(name))).length;
    const destroyed = entries.filter(([, resource]) => !resource).length;
    if (kind !== "refresh")
      await txn.record({ type: "ApplyBegun", partial: false, sources: sources({ "main.cue": reason }) });
    await txn.record(...entries.flatMap(([name, resource]) => factsOf(txn, kind, name, resource)));
    now += 42_000;
    const summary = `${added} added, ${entries.length - added - destroyed} changed, ${destroyed} destroyed`;
    await txn.finish("applied", kind === "refresh" ? `${entries.length} drifted` : summary);
    ids.push(txn.id);
    now += 24.9 * HOUR + (ids.length % 2) * 24 * HOUR;
  }
  await store.close();
  return ids;
}
