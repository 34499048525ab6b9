import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { estate, steps } from "../support/estate.ts";
import { providerTest as test } from "../support/providers.ts";

test("a collection keyed by a value known only after apply is planned in a second round", async () => {
  const root = await estate(`
zones: $random.#Resource.random_shuffle & {input: ["north", "south", "east", "west"], result_count: 2, seed: "zones"}
files: {for zone in zones.result {(zone): $local.#Resource.local_file & {filename: "out/\\(zone).txt", content: zone}}}
index: pravo.#Value & {input: [for file in files {file.filename}]}
names: pravo.#Output & {value: index.output}`);
  const plan = await root.json("plan");
  expect(plan.deferred).toContainEqual({ addr: "files", waits_for: ["zones"] });

  const output = await root.ok("apply", { input: "yes\nyes\n" });
  expect(output.match(/Do you want to perform these actions/g)).toHaveLength(2);
  expect(readdirSync(root.path("out"))).toEqual(["east.txt", "south.txt"]);
  expect((await root.json("output names")).toSorted()).toEqual(["out/east.txt", "out/south.txt"]);
  expect(await root.actions()).toEqual({});

  // The keys are unknown again, and turn out the same.
  expect(await root.actions("--replace zones")).toEqual({ zones: "replace" });
  expect(steps(await root.apply("--replace zones"))).toEqual(["zones destroying", "zones creating"]);
});

test("a deferred key that turns out to be a sibling's adds nothing to it without approval", async () => {
  const root = await estate(`
key: pravo.#Value & {input: "epoch"}
times: epoch: $time.#Resource.time_static & {$depends_on: [key]}
times: (key.output): $time.#Resource.time_static & {rfc3339: "2001-01-01T00:00:00Z"}
reader: pravo.#Value & {input: times.epoch.year}`);
  const { stdout } = await root.run("apply", { input: "yes\nno\n" });
  expect(stdout.split("What was deferred")[1]).toContain('rfc3339: "2001-01-01T00:00:00Z"');
  expect(await root.addresses()).toEqual(["key"]);
});

test("members of one collection may read each other, and a real cycle is refused with its edges", async () => {
  const root = await estate(`
ids: [for i in [0, 1, 2] {$random.#Resource.random_id & {
	byte_length: 2
	if i > 0 {prefix: ids[i-1].hex}
}}]`);
  expect(steps(await root.apply())).toEqual(["ids[0] creating", "ids[1] creating", "ids[2] creating"]);
  const destroyed = steps(await root.ok("destroy --auto-approve"));
  expect(destroyed).toEqual(["ids[2] destroying", "ids[1] destroying", "ids[0] destroying"]);

  root.change("byte_length: 2", "byte_length: 2\n\tif i == 0 {prefix: ids[2].hex}");
  for (const command of ["plan", "validate"]) {
    const { code, stderr } = await root.run(command);
    expect(code).toBe(6);
    expect(stderr).toContain("dependency cycle between ids[0], ids[1], ids[2]");
    expect(stderr).toMatch(
      /ids\[0] reads ids\[2] at .*main.cue:5:\d+\n +ids\[2] reads ids\[1] at .*main.cue:6:\d+\n +ids\[1] reads ids\[0] at .*main.cue:6:\d+/,
    );
  }
});

const value = (name, fields) => `${name}: pravo.#Value & {${fields}}\n`;

test("replacements are destroyed readers first and created readers last", async () => {
  const root = await estate(
    value("a", "triggers_replace: 1") + value("b", "triggers_replace: a.id") + value("c", "input: b.id"),
  );
  await root.apply();
  root.change("triggers_replace: 1", "triggers_replace: 2");
  expect(steps(await root.apply())).toEqual([
    "b destroying",
    "a destroying",
    "a creating",
    "b creating",
    "c modifying",
  ]);
});

test("a removed reader goes before what it read is updated", async () => {
  const root = await estate(value("a", "input: 1") + value("b", "input: a.id"));
  await root.apply();
  root.declare(value("a", "input: 2"));
  expect(steps(await root.apply())).toEqual(["b destroying", "a modifying"]);
});

test("create-before-destroy spreads to what a resource reads", async () => {
  const root = await estate(
    value("a", "triggers_replace: 1") +
      value("b", "triggers_replace: a.id, $lifecycle: create_before_destroy: true") +
      value("c", "triggers_replace: b.id"),
  );
  await root.apply();
  root.change("triggers_replace: 1", "triggers_replace: 2");
  expect(steps(await root.apply())).toEqual([
    "c destroying",
    "a creating",
    "b creating",
    "c creating",
    "b destroying",
    "a destroying",
  ]);
  expect(await root.actions("--full")).toEqual({});
});

test("removing a create-before-destroy reader of a replaced resource is no cycle", async () => {
  const id = "id: $random.#Resource.random_id & {byte_length: 4}\n";
  const root = await estate(
    `${id}hook: $null.#Resource.null_resource & {triggers: hex: id.hex, $lifecycle: create_before_destroy: true}`,
  );
  await root.apply();
  root.declare(id.replace("4", "6"));
  const output = await root.apply();
  expect(output).toContain("1 added, 0 changed, 2 destroyed");
  expect(steps(output)).toEqual(["hook destroying", "id destroying", "id creating"]);
  expect(await root.actions()).toEqual({});
});

test.for([
  ["asks for it", "$lifecycle: create_before_destroy: true}"],
  [
    "has a reader that asks for it",
    "}\nbanner: pravo.#Value & {input: motd.id, $lifecycle: create_before_destroy: true}",
  ],
])(
  "a file that %s and is its own replacement is never reported as applied while missing",
  async ([, rest]) => {
    const root = await estate(
      `motd: $local.#Resource.local_file & {filename: "motd.txt", content: "one", ${rest}`,
    );
    await root.apply();
    root.change('"one"', '"two"');
    const { code, stdout, stderr } = await root.run("apply --auto-approve");
    expect(code).toBe(1);
    expect(stderr).toContain("motd: destroying the old object removed its replacement too");
    if (rest.includes("banner"))
      expect(stdout).toMatch(/#.*(first|before).*banner|#.*banner.*(first|before)/);
    await root.apply();
    expect(root.read("motd.txt")).toBe("two");
  },
);

test("a resource renamed without $from is destroyed before its namesake is created", async () => {
  const root = await estate(`old: $local.#Resource.local_file & {filename: "same", content: "x"}`);
  await root.apply();
  root.change("old:", "new:");
  const output = await root.apply();
  expect(output).toContain(
    'Hint: new looks like old under a new address; to keep the existing object, add $from: "old" to new',
  );
  expect(root.read("same")).toBe("x");
});

test("a reader of a whole group has one edge, and waits for every member", async () => {
  const root = await estate(
    value("last", "$depends_on: [group]") + `group: {for name in ["x", "y", "z"] {(name): pravo.#Value}}`,
  );
  expect(steps(await root.apply()).at(-1)).toBe("last creating");
  expect(root.record("last").dependencies).toEqual(["group"]);
  expect(steps(await root.ok("destroy --auto-approve"))[0]).toBe("last destroying");
});

test("a target brings what it needs, and a destroy target what needs it", async () => {
  const root = await estate(
    value("a", "") + value("b", "input: a.id") + value("c", "input: b.id") + value("d", ""),
  );
  await root.apply("--target b");
  expect(await root.addresses()).toEqual(["a", "b"]);
  await root.apply();
  await root.ok("destroy --auto-approve --target b");
  expect(await root.addresses()).toEqual(["a", "d"]);
  expect(await root.run("plan --target e")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--target e matches no"),
  });
});

test("an old object stays until a reader that waits for the next round has moved on", async () => {
  const root = await estate(`
keys: pravo.#Value & {input: ["x"], triggers_replace: 1, $lifecycle: create_before_destroy: true}
readers: {for key in keys.output {(key): pravo.#Value & {input: keys.id}}}`);
  await root.apply();
  root.change("triggers_replace: 1", "triggers_replace: 2");
  expect(steps(await root.apply())).toEqual(["keys creating", "readers.x modifying", "keys destroying"]);
});
