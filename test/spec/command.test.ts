import { expect } from "vitest";
import { estate } from "../support/estate.ts";
import { providerTest } from "../support/providers.ts";

const PORT = 'port: $random.#Resource.random_integer & {min: 1, max: 9, seed: "s"}';

providerTest("a mistake is one clear message with its exit code, and the record stays", async () => {
  const root = await estate(PORT);
  await root.apply();
  const recorded = root.record("port");
  const pet = (name: string, body: string) => `${name}: $random.#Resource.random_pet & {${body}}\n`;
  const mistakes: [string, number, RegExp][] = [
    [pet("a", "lenght: 2"), 6, /^Error: evaluating .*:\na\.lenght: field not allowed:\n(?: .*\n)+$/],
    [pet("a", 'length: "2"'), 6, /^Error: evaluating .*:\na\.length: conflicting values .*\n(?: .*\n)+$/],
    [
      pet("a", "prefix: b.id") + pet("b", "prefix: a.id"),
      6,
      /^Error: dependency cycle between a, b\n {2}a reads b at main/,
    ],
    [
      `tier: string @tag(tier)\n${pet("a", "prefix: tier")}`,
      1,
      /^Error: a\.prefix: value depends on tier, which is not concrete \(is a -t tag missing\?\)\n {4}main\.cue:\d+:\d+\n$/,
    ],
    [
      'import "pravo.dev/providers/hashicorp/tls"\n$tls: tls.#Provider',
      6,
      /^Error: loading .*Hint: Run "pravo init"\.\n$/s,
    ],
  ];
  for (const [text, code, message] of mistakes) {
    root.declare(`${text}\n${PORT}`);
    const { stderr, ...result } = await root.run("apply --auto-approve");
    expect([result.code, stderr]).toEqual([code, expect.stringMatching(message)]);
  }
  root.declare(PORT);
  expect(await root.addresses()).toEqual(["port"]);
  expect(root.record("port")).toEqual(recorded);
});
