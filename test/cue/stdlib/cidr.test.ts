import { execFileSync } from "node:child_process";
import { tmpdir } from "node:os";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BuiltinError } from "../../../src/cue/stdlib/builtin.ts";
import { referenceTofu } from "../../support/tools.ts";
import { builtin } from "./call.ts";

const tofu = await referenceTofu();
const [cidrsubnet, cidrhost, cidrnetmask] = await Promise.all(
  ["Subnet", "Host", "Netmask"].map((name) => builtin("pravo.dev/cidr", name)),
);

test("divides a network", () => {
  expect(cidrsubnet("10.1.2.3/16", 8n, 255n)).toBe("10.1.255.0/24");
  expect(cidrsubnet("fd00::/8", 70n, 3n)).toBe("fd00::c:0:0:0/78");
  expect(cidrhost("10.0.0.0/24", -1n)).toBe("10.0.0.255");
  expect(cidrnetmask("010.0.0.0/12")).toBe("255.240.0.0");
});

test("refuses what would lie outside the prefix", () => {
  expect(() => cidrsubnet("10.0.0.0/16", 8n, 256n)).toThrow("does not accommodate a subnet numbered 256");
  expect(() => cidrsubnet("10.0.0.0/16", 8n, -1n)).toThrow("does not accommodate a subnet numbered -1");
  expect(() => cidrsubnet("10.0.0.0/16", -1n, 0n)).toThrow("cannot extend a prefix by -1 bits");
  expect(() => cidrhost("10.0.0.0/24", -257n)).toThrow("does not accommodate a host numbered -257");
  expect(() => cidrhost("::ffff:10.0.0.0/112", 1n)).toThrow("write it as IPv4");
});

test.skipIf(!tofu)("agrees with OpenTofu", () => {
  const prefix = fc
    .oneof(fc.tuple(fc.ipV4(), fc.nat(33)), fc.tuple(fc.ipV6(), fc.nat(129)))
    .map((parts) => parts.join("/"));
  const calls = fc.sample(
    fc.oneof(
      fc.tuple(fc.constant("cidrsubnet"), prefix, fc.bigInt(0n, 20n), fc.bigInt(0n, 300n)),
      fc.tuple(fc.constant("cidrhost"), prefix, fc.bigInt(-300n, 300n)),
      fc.tuple(fc.constant("cidrnetmask"), prefix),
    ),
    { seed: 7, numRuns: 600 },
  );
  const ours = calls.map(([name, ...args]) => {
    try {
      return { cidrsubnet, cidrhost, cidrnetmask }[name](...args);
    } catch (error) {
      if (error instanceof BuiltinError) return "error";
      throw error;
    }
  });
  const attempts = calls.map(
    ([name, text, ...rest]) => `try(${name}(${[`"${text}"`, ...rest].join()}), "error")`,
  );
  const printed = execFileSync(tofu, ["console"], {
    cwd: tmpdir(),
    env: { CHECKPOINT_DISABLE: "1", HOME: tmpdir() },
    input: `join(" ", [${attempts.join()}])`,
    encoding: "utf8",
    stdio: "pipe",
  });
  expect(ours).toEqual(JSON.parse(printed.trim().split("\n").at(-1)).split(" "));
  expect(ours.filter((result) => result !== "error").length).toBeGreaterThan(300);
});
