import { expect, test } from "vitest";
import { formatJson } from "../../src/model/json.ts";
import { unknown } from "../../src/model/value.ts";
import { planDocument } from "../../src/render/plan-document.ts";
import { planLines } from "../../src/render/plan.ts";
import { paintLines } from "../../src/render/text.ts";
import { change, marked, plan } from "./fixtures.ts";

const text = (fields, options = {}) => `\n${paintLines(planLines(plan(fields), options))}`;

const replacement = {
  changes: [
    change("quiet", "no-op", { skipped: true }),
    change('queues."eu-west".drain', "replace", {
      before: marked({ id: "12", triggers: { image: "v1", size: "s" } }),
      after: marked({ id: unknown, triggers: { image: "v2", size: "s" } }),
      requiresReplace: [["triggers"]],
    }),
  ],
  outputs: [
    { name: "token", action: "no-op", before: marked("abc", []), after: marked("abc", []) },
    { name: "queues.id", action: "update", before: marked("12"), after: marked(unknown) },
    { name: "site", action: "create", after: marked({ zones: ["a"], name: "n" }) },
  ],
  summary: { add: 1, destroy: 1 },
  stats: { total: 2, reached: 1, skipped: 1, refreshed: 1, notRead: 1 },
};

test("a replacement with its outputs", () => {
  expect(text(replacement)).toMatchInlineSnapshot(`
    "
    pravo will perform the following actions:

      # queues."eu-west".drain (null_resource) must be replaced
    -/+ queues: "eu-west": drain: {
      ~     id:       "12" -> (known after apply)
      ~     triggers: {
      ~         image: "v1" -> "v2"
                size:  "s"
            } # forces replacement
        }

    Plan: 1 to add, 0 to change, 1 to destroy.
    Graph: planned 1 of 2, 1 unchanged and skipped, 1 refreshed, 1 not read.

    Outputs:
      "queues.id": (known after apply)
      site: {
      	name: "n"
      	zones: ["a"]
      }
      token: (sensitive)
    "
  `);
});

test("the same plan as JSON lists skipped nodes only on request", () => {
  const document = (options) => JSON.parse(formatJson(planDocument(plan(replacement), options)));
  expect(document({ includeSkipped: true }).changes[0]).toMatchObject({ addr: "quiet", skipped: true });
  expect(document({})).toMatchInlineSnapshot(`
    {
      "changes": [
        {
          "action": "replace",
          "addr": "queues."eu-west".drain",
          "after": {
            "id": {
              "$unknown": true,
            },
            "triggers": {
              "image": "v2",
              "size": "s",
            },
          },
          "before": {
            "id": "12",
            "triggers": {
              "image": "v1",
              "size": "s",
            },
          },
          "mode": "managed",
          "name": "drain",
          "provider": "registry.opentofu.org/hashicorp/null",
          "requires_replace": [
            "triggers",
          ],
          "type": "null_resource",
        },
      ],
      "created": "2027-03-14T09:15:00.000Z",
      "format": 1,
      "output_changes": [
        {
          "action": "update",
          "after": {
            "$unknown": true,
          },
          "before": "12",
          "name": "queues.id",
        },
        {
          "action": "create",
          "after": {
            "name": "n",
            "zones": [
              "a",
            ],
          },
          "name": "site",
        },
      ],
      "outputs": {
        "queues.id": {
          "$unknown": true,
        },
        "site": {
          "name": "n",
          "zones": [
            "a",
          ],
        },
        "token": {
          "$sensitive": true,
        },
      },
      "stats": {
        "called": 0,
        "drifted": 0,
        "fresh": 0,
        "imported": 0,
        "moved": 0,
        "not_read": 1,
        "opened": 0,
        "reached": 1,
        "refreshed": 1,
        "skipped": 1,
        "total": 2,
      },
      "summary": {
        "add": 1,
        "blast_radius": 0,
        "change": 0,
        "destroy": 1,
        "read": 0,
      },
    }
  `);
});

test("moves, imports, deposed objects, deferred work, hints and warnings", () => {
  const [before, after] = [marked({ id: "1" }), marked({ id: "2" })];
  const changes = [
    change("b", "move", { movedFrom: "a", before, after: before }),
    change("found", "no-op", { importId: "1", before, after: before }),
    change("stale", "update", { importId: "1", before, after, warnings: ["id is deprecated"] }),
    change("shards[0].disk", "replace", {
      before,
      after,
      createFirst: "web",
      reasons: ["replacement requested with -replace"],
    }),
    change("lookup", "read", { mode: "data", deferred: true }),
    change("seen", "read", { mode: "data", after }),
    change("old", "delete", { before, deposed: "0a1b2c3d" }),
  ];
  const deferred = [{ address: "files", waitsFor: ["zones"] }];
  expect(
    text({
      changes,
      deferred,
      hints: ["try this"],
      warnings: ["mind that"],
      stats: { imported: 2, moved: 1 },
    }),
  ).toMatchInlineSnapshot(`
    "
    pravo will perform the following actions:

      # a will be moved to b

      # found will be imported and matches the specification
      # (from ID "1")
        found: {
            id: "1"
        }

      # stale will be imported and will be updated
      # (from ID "1")
      ~ stale: {
      ~     id: "1" -> "2"
        }

      # shards[0].disk (null_resource) must be replaced
      # (replacement requested with -replace)
      # (the new object is created first, because web has create_before_destroy)
    -/+ shards[0]: disk: {
      ~     id: "1" -> "2"
        }

      # lookup (null_resource) will be read (configuration depends on values known after apply)
     <= lookup: (known after apply)

      # old (null_resource) will be destroyed
      # (deposed object 0a1b2c3d, left over from a replacement)
      - old: {
      -     id: "1"
        }

      # files is deferred: it depends on values known only after apply
      # (it is planned once zones is applied)

    Plan: 0 to add, 0 to change, 0 to destroy.
    Graph: planned 0 of 0, 2 imported, 1 moved.

    Hint: try this

    Warning: stale: id is deprecated
    Warning: mind that
    "
  `);
});

test("new computed values are shown with their readers, and are no change", () => {
  const drift = {
    before: marked({ id: "z", sha: "aa" }),
    after: marked({ id: "z", sha: "bb" }),
    computedOnly: true,
  };
  expect(text({ changes: [change("zip", "no-op", { drift, dependents: ["upload"] })] }))
    .toMatchInlineSnapshot(`
    "
      # zip (null_resource) has new computed values; nothing to apply
      # (computed by the provider; read by upload)
      ~ zip: {
      ~     sha: "aa" -> "bb"
            # (1 unchanged key hidden)
        }

    No changes. Your infrastructure matches the configuration.
    Graph: planned 0 of 0.
    "
  `);
});

test("a plan that changes only outputs is not an empty one", () => {
  const outputs = [
    { name: "a", action: "update", before: marked(1), after: marked(2) },
    { name: "b", action: "delete", before: marked("x", []) },
  ];
  expect(text({ outputs })).toMatchInlineSnapshot(`
    "
    pravo will update the recorded outputs:

      ~ a: 1 -> 2
      - b: (sensitive)

    Plan: 0 to add, 0 to change, 0 to destroy.
    Graph: planned 0 of 0.

    Outputs:
      a: 2
    "
  `);
});

test.each([
  [{ stats: { refreshed: 2 } }, "Your infrastructure matches the configuration.", ", 2 refreshed"],
  [{ stats: { refreshed: 2 }, goal: "refresh" }, "All that was read matches the state.", ", 2 refreshed"],
  [
    { stats: { refreshed: 1 }, targets: ["a"] },
    "The specification matches the state for these targets.",
    ", 1 refreshed",
  ],
  [
    { stats: { fresh: 2 } },
    "The specification matches the state. 2 records were not read; run pravo drift to compare them with the infrastructure.",
    ", 2 within refresh age",
  ],
  [
    { stats: { notRead: 1 } },
    "The specification matches the state. 1 record was not read; run pravo drift to compare it with the infrastructure.",
    ", 1 not read",
  ],
  [
    { stats: { notRead: 2, fresh: 1 }, refresh: "false" },
    "The specification matches the state. Nothing was read from the infrastructure.",
    "",
  ],
])("an empty plan says how much it knows: %j", (fields, sentence, counts) => {
  expect(text(fields)).toBe(`\nNo changes. ${sentence}\nGraph: planned 0 of 0${counts}.\n`);
});
