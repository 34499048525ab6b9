import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { formatLock, parseLock, writeLock } from "../../src/provider/install/lock-file.ts";
import { scratch } from "../support/cli.ts";
import { referenceCue } from "../support/tools.ts";

const cue = await referenceCue();
const [ARCHIVE, FILES] = [`sha256:${"ab".repeat(32)}`, `h1:${"//+a".repeat(10)}abc=`];

const LOCK = new Map([
  [
    "registry.opentofu.org/hashicorp/tls",
    {
      version: "4.0.6",
      constraints: "~> 4.0",
      hashes: new Map([
        ["linux_arm64", ARCHIVE],
        ["darwin_arm64", FILES],
      ]),
    },
  ],
  ["a.test:8443/b/c", { version: "1.0.0-rc.1", hashes: new Map([["linux_amd64", FILES]]) }],
]);

const TEXT = `// This file is maintained by "pravo init". Commit it to version control.

providers: "a.test:8443/b/c": {
	version: "1.0.0-rc.1"
	hashes: {
		"linux_amd64": "${FILES}"
	}
}

providers: "registry.opentofu.org/hashicorp/tls": {
	version:     "4.0.6"
	constraints: "~> 4.0"
	hashes: {
		"darwin_arm64": "${FILES}"
		"linux_arm64":  "${ARCHIVE}"
	}
}
`;

test("the file is sorted and reads back", () => {
  expect(formatLock(LOCK)).toBe(TEXT);
  expect(parseLock(TEXT)).toEqual(LOCK);
});

test("a file with a byte order mark, CRLF and comments is read, and not rewritten", async () => {
  const edited = `\uFEFF${TEXT.replace('"4.0.6"', '"4.0.6" // held back: "see" {').replaceAll("\n", "\r\n")}`;
  const root = scratch({ "pravo.lock.cue": edited });
  expect(parseLock(edited)).toEqual(LOCK);
  await writeLock(root.dir, LOCK);
  expect(root.read("pravo.lock.cue")).toBe(edited);
});

test.skipIf(!cue)("cue fmt leaves it alone, and what cue rewrites it to is read", () => {
  const run = (...words) =>
    execFileSync(cue, [...words, "-"], {
      input: TEXT,
      env: { ...scratch().env, CUE_REGISTRY: "none" },
      encoding: "utf8",
    });
  expect(run("fmt")).toBe(TEXT);
  expect(parseLock(run("fmt", "--simplify"))).toEqual(LOCK);
  expect(parseLock(run("eval"))).toEqual(LOCK);
});

test.each([
  ['version: "1.0.0-rc.1"', 'version: "../../x"', "4: version must be a version such as 1.2.3"],
  ['version: "1.0.0-rc.1"', "", "3: a.test:8443/b/c has no version"],
  ['version: "1.0.0-rc.1"', 'version: "1.0.0", version: "2.0.0"', "4: conflicting values for version"],
  ['version: "1.0.0-rc.1"', "version: 1", "4: unexpected 1"],
  ["\tconstraints", "<<<<<<< ours\nconstraints", "12: unresolved merge conflict"],
  ["hashes", "hash", '5: unknown field "hash"'],
  [FILES, "md5:00", "6: linux_amd64 must be a sha256: or h1: hash"],
  ["linux_amd64", "linux", '6: "linux" is not a platform'],
  ["a.test:8443/b/c", "../b/c", '3: "../b/c" is not a provider source'],
  [/\}\n$/, "", "17: unexpected end of file"],
  [/$/, "a: ".repeat(50_000), "18: unexpected a"],
])("a fault at %s is reported with its line", (old, replacement, message) => {
  expect(() => parseLock(TEXT.replace(old, replacement))).toThrow(`pravo.lock.cue:${message}`);
});
