// The life of one estate on a real server, with OpenTofu as the oracle. Each test builds on the one before.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import type { Files } from "../support/cli.ts";
import { actionsIn, TofuRoot } from "../support/tofu.ts";
import { referenceTofu } from "../support/tools.ts";
import { condaPlugins } from "./provider.ts";

/** Addresses are `TYPE.NAME`, so that both tools use the same. */
export interface Estate {
  env?: Record<string, string>;
  /** Values that must be nowhere in what pravo writes. */
  secrets?: string[];
  /** The provider's struct and block. */
  providers: { "providers.cue": string; "providers.tf": string };
  /** The same resources for both tools, before and after the edit, in `main.cue` and `main.tf`. */
  files(edited: boolean): Files;
  /** What the server itself says that it holds. */
  observe(): Promise<unknown>;
  observed: { created: unknown; edited: unknown; destroyed: unknown };
  editActions: Record<string, string>;
  /** Changes the edited estate behind pravo's back. */
  drift(): Promise<unknown>;
  driftActions: Record<string, string>;
  /** An object made by hand, and its declaration. */
  stranger: { create(): Promise<unknown>; address: string; id: string; cue: string };
  /** Resources that OpenTofu cannot create in one apply, and the addresses that the first plan defers. */
  inRounds?: { cue: string; deferred: string[]; observe(): Promise<unknown>; observed: unknown };
  /** A resource that reads `_size`, and what the server does to it of its own accord. */
  restless?: { cue: string; stir(): Promise<unknown>; stirred: string[]; size(): Promise<number> };
  /** The variables for the specification generated from OpenTofu's state. */
  generatedInputs?: Record<string, string>;
}

export interface Installed {
  /** The package of the provider, such as `terraform-provider-aws=6.46.0`. */
  provider: string;
  /** Undefined for one that cannot be had, which skips the tests. */
  programs: (string | undefined)[];
}

/** `start` runs once, before the tests; `stop` runs after them, even if `start` failed. */
export async function describeLifecycle(
  name: string,
  { provider, programs }: Installed,
  server: { start(): Promise<Estate>; stop(): Promise<void> },
) {
  const [program, pluginDir] = [await referenceTofu(), await condaPlugins(provider)];

  describe.skipIf([program, pluginDir, ...programs].includes(undefined))(name, () => {
    let estate: Estate;
    let root: TofuRoot;
    const roots: TofuRoot[] = [];
    const newRoot = (files: Files, env = {}) => {
      const setup = { program: program!, pluginDir: pluginDir! };
      // One home, so that the provider is hashed and asked for its schema once.
      const home = roots[0] && { PRAVO_HOME: roots[0].env.PRAVO_HOME };
      roots.push(new TofuRoot(setup, files, { ...estate.env, ...home, ...env }));
      return roots.at(-1)!;
    };
    const expectSettled = async (which = root) =>
      expect(await which.ok("plan --full --refresh=all --detailed-exitcode")).toContain(
        "No changes. Your infrastructure matches the configuration.",
      );
    const exportState = () => root.ok("state export-tfstate terraform.tfstate");

    beforeAll(async () => {
      estate = await server.start();
      root = newRoot({ ...estate.providers, ...estate.files(false) });
    });
    afterAll(async () => {
      await Promise.allSettled(roots.map((each) => each.dispose()));
      await server.stop();
    });
    let hasFailed = false;
    beforeEach(({ skip, onTestFailed }) => {
      skip(hasFailed, "an earlier step failed");
      onTestFailed(() => void (hasFailed = true));
    });

    test("creates, and then finds nothing to do and no drift", async () => {
      await root.ok("init");
      await root.ok("apply --auto-approve");
      expect(await estate.observe()).toEqual(estate.observed.created);
      expect(await root.ok("drift")).toContain("No drift.");
      await expectSettled();
    });

    test("exports a state that OpenTofu plans empty", async () => {
      await exportState();
      await root.tofuInit();
      expect(await root.tofu("plan", "-detailed-exitcode")).toContain("No changes.");
    });

    test("plans an edit as OpenTofu does, and applies it", async () => {
      root.write(estate.files(true));
      expect(actionsIn(await root.tofuPlan())).toEqual(estate.editActions);
      expect(actionsIn(await root.pravoPlan())).toEqual(estate.editActions);
      await root.ok("apply pravo.plan");
      expect(await estate.observe()).toEqual(estate.observed.edited);
      await expectSettled();
    });

    test("finds drift, plans its repair as OpenTofu does, and repairs it", async () => {
      await exportState();
      await estate.drift();
      expect(await estate.observe()).not.toEqual(estate.observed.edited);
      const { code, stdout } = await root.run("drift --json");
      expect(code).toBe(2);
      const drifted = JSON.parse(stdout).drifted.map(({ addr }) => addr);
      expect(drifted).toEqual(expect.arrayContaining(Object.keys(estate.driftActions)));

      expect(actionsIn(await root.tofuPlan())).toEqual(estate.driftActions);
      expect(actionsIn(await root.pravoPlan())).toEqual(estate.driftActions);
      await root.ok("apply pravo.plan");
      expect(await estate.observe()).toEqual(estate.observed.edited);
      await expectSettled();
    });

    test("imports an object made by hand", async () => {
      const { address, id, cue } = estate.stranger;
      await estate.stranger.create();
      root.write({ "stranger.cue": `package estate\n${cue}\n` });
      await root.ok(["import", address, id]);
      await expectSettled();
    });

    test("plans again for what the provider could not plan at first", async ({ skip }) => {
      const { cue, deferred, observed } = estate.inRounds ?? skip("the provider defers nothing");
      root.write({ "rounds.cue": `package estate\n${cue}\n` });
      expect((await root.json("plan")).deferred.map(({ addr }) => addr)).toEqual(deferred);
      await root.ok("apply --auto-approve");
      expect(await estate.inRounds?.observe()).toEqual(observed);
    });

    test("takes the server's own changes for no drift, and applies a plan saved before them", async ({
      skip,
    }) => {
      const restless = estate.restless ?? skip("the server changes nothing by itself");
      root.write({ "restless.cue": `package estate\n_size: 1\n${restless.cue}\n` });
      await root.ok("apply --auto-approve");
      root.edit("restless.cue", "_size: 1", "_size: 2");
      await root.ok("plan --out restless.plan");
      await restless.stir();
      const { drifted, incidental } = await root.json("drift");
      expect(drifted).toEqual([]);
      expect(incidental).toContainEqual(
        expect.objectContaining({
          attributes: restless.stirred.map((attribute) =>
            expect.objectContaining({ attribute, kind: "computed" }),
          ),
        }),
      );
      await root.ok("apply restless.plan");
      expect(await restless.size()).toBe(2);
      await expectSettled();
    });

    test("destroys everything, and has written no secret", async () => {
      await root.ok("destroy --auto-approve");
      expect(await estate.observe()).toEqual(estate.observed.destroyed);
      expect(await root.ok("state list")).toBe("");
      const written = readdirSync(root.path("pravo.state"), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"));
      const shown = await root.ok("state events --json --show-sensitive");
      const everything = [...written, shown, root.read("pravo.plan"), root.read("terraform.tfstate")].join();
      expect((estate.secrets ?? []).filter((secret) => everything.includes(secret))).toEqual([]);
    });

    test("takes over what OpenTofu made, with a generated specification that plans empty", async () => {
      root.write({ ...estate.files(false), "terraform.tfstate": null });
      await root.tofu("apply", "-auto-approve");
      const { "main.cue": _, ...others } = estate.files(false);
      const heir = newRoot({ ...estate.providers, ...others }, estate.generatedInputs);
      await heir.ok("init");
      const imported = await heir.run([
        "state",
        "import-tfstate",
        root.path("terraform.tfstate"),
        "--generate",
        "main.cue",
      ]);
      expect(imported).toMatchObject({ code: 0, stderr: "" });
      await expectSettled(heir);
      await heir.ok("destroy --auto-approve");
      expect(await estate.observe()).toEqual(estate.observed.destroyed);
    });
  });
}
