// A digest gives a weak secret away, so it is masked like one.
import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { Scrubber } from "../../src/model/secrets.ts";
import { scratch } from "../support/cli.ts";
import { estate } from "../support/estate.ts";
import { providerTest } from "../support/providers.ts";
import { withTestProvider } from "../support/test-provider.ts";
import { digestsOf } from "./witness.ts";

function digestsIn(printed: string, ...secrets: string[]) {
  return secrets.flatMap(digestsOf).filter((digest) => printed.includes(digest));
}

providerTest("the hashes of a file with a secret are masked, and so is what reads them", async () => {
  const root = await estate(
    `
password: pravo.#Env & {name: "PASSWORD", sensitive: true}
pin: pravo.#Env & {name: "PIN", sensitive: true}
file: $local.#Resource.local_file & {filename: "password", content: password.value}
packed: $local.#Resource.local_file & {filename: "pin", content_base64: pin.value}
open: $local.#Resource.local_file & {filename: "open", content: "for all"}
reader: pravo.#Value & {input: "etag-\\(file.content_md5)"}
sum: pravo.#Output & {value: file.content_base64sha256}`,
    {},
    { PASSWORD: "hunter2", PIN: btoa("42") },
  );
  const printed = [
    await root.apply(),
    await root.ok("plan --full --refresh=all --detailed-exitcode"),
    await root.ok("state events"),
    await root.ok("destroy --auto-approve"),
  ].join("\n");
  expect(digestsIn(printed, "hunter2", "42")).toEqual([]);
  expect(printed).toContain("sum: (sensitive)");
  expect(printed).toContain(`[id=${createHash("sha1").update("for all").digest("hex")}]`);
  expect(digestsIn(await root.ok("state events --show-sensitive"), "hunter2", "42")).toHaveLength(12);
});

test("the hash that a provider keeps of a write-only attribute is masked", async () => {
  const root = scratch({
    "main.cue": withTestProvider(`
_password: string @tag(password)
db: $test.#Resource.test_object & {name: "db", password: _password}`),
  });
  await root.ok("init");
  await root.ok("apply --auto-approve -t password=hunter2");
  expect(await root.ok("state show db")).toMatch(/password_sha256: +\(sensitive\)/);
});

providerTest("an error that quotes a digest of a secret is masked", async () => {
  const digest = createHash("sha256").update("hunter2").digest("hex");
  const root = await estate(
    `
password: pravo.#Env & {name: "PASSWORD", sensitive: true}
check: $external.#Data.external & {program: ["sh", "refuse.sh"], query: password: _password}
_password: password.value`,
    { "refuse.sh": `echo "no login for ${digest.toUpperCase()}" >&2; exit 1` },
    { PASSWORD: "hunter2" },
  );
  expect((await root.run("plan")).stderr).toContain("no login for (sensitive)");
});

test.each([
  ["overlapping secrets", "<abcdefgh>", "<(sensitive)>"],
  ["an escaped one", JSON.stringify('say "hi"'), '"(sensitive)"'],
  ["one in a URL", "?q=say%20%22hi%22", "?q=(sensitive)"],
  ["one that is too short to tell", "a 42", "a 42"],
  ["its digest", `W/${createHash("sha1").update("42").digest("base64url")}`, "W/(sensitive)"],
])("masking %s", (_, text, masked) => {
  expect(new Scrubber(["abcdef", "efgh", 'say "hi"', "42"]).mask(text)).toBe(masked);
});

test.each(["", "a", "ab"])("a secret is found inside base64 after %j", (prefix) => {
  expect(new Scrubber(["correct-horse"]).holdsSecret(btoa(`${prefix}correct-horse!`))).toBe(true);
});
