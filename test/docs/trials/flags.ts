// The flags that the manual's prose gives with a value, and the commands of OpenTofu that it compares with.
import { join } from "node:path";
import { expect } from "vitest";
import { providerBinary, providerVersion } from "../../support/providers.ts";
import { CHECKOUT } from "../markdown.ts";
import { trial } from "./trial.ts";

/** Hands out the package that the real program installed for the tests, since no example may use the network. */
const MICROMAMBA = `#!/usr/bin/env bash
[[ $* == *terraform-provider-random*"--channel conda-forge"* ]] || exit 1
[ "$1" = search ] && exec echo "{\\"$2\\": [{\\"version\\": \\"$VERSION\\"}]}"
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin" && cp "$BINARY" "$2/bin/terraform-provider-random" && echo {}
`;

export const FLAGS = [
  trial(
    ["pravo init --provider-mirror conda-forge", "--provider-mirror conda-forge"],
    async (root, init, flag) => {
      Object.assign(root.env, { VERSION: providerVersion("random"), BINARY: providerBinary("random") });
      root.write({
        "../bin/micromamba": MICROMAMBA,
        "main.cue": 'package main\nimport "pravo.dev/providers/hashicorp/random"\n$random: random.#Provider',
      });
      await root.bash("chmod +x ../bin/micromamba");
      for (const [index, command] of [init, `pravo init ${flag}`].entries()) {
        const printed = await root.bash(`PRAVO_PLUGIN_DIR= PRAVO_HOME=$HOME/${index} ${command}`);
        expect(printed).toMatch(/from conda-forge[^]*has been initialised/);
      }
    },
  ),
  trial(
    ["--to head~1", "--to head"],
    async (root, undo, mend) => {
      const after = (commands: string) => root.bash(`{ ${commands}; } >/dev/null; cat web.conf`);
      expect(await after(`pravo rollback ${undo}`)).toContain("release 2");
      expect(await after(`pravo rollback ${undo}`)).toContain("release 3");
      root.edit("main.cue", "web.conf", "main.cue/web.conf");
      expect(await root.run("apply --auto-approve")).toMatchObject({ code: 1 });
      expect(root.exists("web.conf")).toBe(false);
      expect(await after(`pravo rollback ${mend}`)).toContain("release 3");
    },
    "estate",
  ),
  trial(["-t a=LETTER -t b=DIGIT"], async (root, tags) => {
    const example = join(CHECKOUT, "examples/dummy");
    await root.bash(`sed 's|$path: "|&${example}/|' '${example}/main.cue' > main.cue
pravo init; pravo apply ${tags.replace("LETTER", "q").replace("DIGIT", "7")}`);
    expect((await root.json("state show cell")).node.attributes).toMatchObject({ a: "q", b: 7 });
  }),
  trial(["--max-length 65536"], async (root, limit) => {
    await root.declare('import "list"\nall: [for i in list.Range(0, 1000, 1) {pravo.#Value & {input: i}}]');
    const most = Number(limit.split(" ")[1]);
    expect((await root.ok("plan --format markdown")).length).toBeGreaterThan(most);
    expect((await root.ok(`plan --format markdown ${limit}`)).length).toBeLessThanOrEqual(most);
  }),
  trial(["--lock-timeout 5m"], async (root, patience) => {
    await root.declare(`pause: $time.#Resource.time_sleep & {create_duration: "1h"}
web: pravo.#Value & {$depends_on: [pause]}`);
    const holder = root.start("apply --auto-approve");
    await holder.waitFor("pause: Creating");
    await root.declare("web: pravo.#Value");
    expect(await root.run("apply --auto-approve --target web")).toMatchObject({ code: 4 });
    const waiter = root.start(`apply --auto-approve --target web ${patience}`);
    await waiter.waitFor("is locked by");
    holder.signal("SIGKILL");
    await holder.done;
    expect(await waiter.done).toMatchObject({ code: 0, stdout: expect.stringContaining("1 added") });
  }),
  trial(["tofu plan -refresh=false", "tofu show -json"], async (root, plan, show) => {
    root.write({ "main.tf": 'resource "terraform_data" "a" {}' });
    await root.declare("terraform_data: a: pravo.#Value");
    await root.bash(`tofu init; ${plan} -out theirs.plan; ${show} theirs.plan > theirs.json
pravo plan --out ours.plan; pravo show ours.plan --format tofu > ours.json`);
    for (const file of ["theirs.json", "ours.json"]) {
      expect(JSON.parse(root.read(file)).resource_changes, file).toMatchObject([
        { address: "terraform_data.a", change: { actions: ["create"] } },
      ]);
    }
  }),
];
