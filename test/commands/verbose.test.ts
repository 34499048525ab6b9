// What -v and its like say on standard error.
import { expect } from "vitest";
import { estate } from "../support/estate.ts";
import { providerTest } from "../support/providers.ts";

const BODY = `pet: $random.#Resource.random_pet & {prefix: "plain-canary"}
key: $random.#Resource.random_password & {length: 24}
password: pravo.#Output & {value: key.result, sensitive: true}`;

providerTest(
  "loading, each provider's start and each call are logged with their times, and no value",
  async () => {
    const root = await estate(BODY);
    const quiet = await root.run("plan");
    expect(quiet.stderr).toBe("");
    const provider = "provider hashicorp/random [\\d.]+";
    for (const [flags, env] of [["-v"], ["-vv"], ["", { PRAVO_LOG: "debug" }]] as const) {
      const { stdout, stderr } = await root.run(`plan ${flags}`, { env });
      expect(stdout).toBe(quiet.stdout);
      for (const work of [
        "loading the specification",
        "opening the state",
        "loading the providers' schemas",
        `starting ${provider} from \\S+`,
        `Configure of ${provider}`,
        `pet: PlanResourceChange of ${provider}`,
        `key: ValidateResourceTypeConfig of ${provider}`,
      ]) {
        expect(stderr).toMatch(new RegExp(`^\\[[\\d.]+s\\] ${work} took [\\d.]+ ms$`, "m"));
      }
    }

    const { stderr } = await root.run("apply --auto-approve -vv");
    expect(stderr).toContain("key: ApplyResourceChange of provider");
    expect(stderr).not.toContain("plain-canary");
    const password = await root.ok("output password --raw --show-sensitive");
    expect(password).toHaveLength(24);
    expect(stderr).not.toContain(password);
  },
);
