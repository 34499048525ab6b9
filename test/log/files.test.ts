import { chmodSync, linkSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { amendFile } from "../../src/log/files.ts";
import { scratchDirectory } from "../state/support.ts";

function written() {
  const file = join(scratchDirectory(), "file");
  writeFileSync(file, "old");
  return file;
}

test("a file is amended in place only while its length stays", () => {
  const file = written();
  const { ino } = statSync(file);
  amendFile(file, "new");
  expect([readFileSync(file, "utf8"), statSync(file).ino]).toEqual(["new", ino]);
  amendFile(file, "no");
  expect(readFileSync(file, "utf8")).toBe("no");
});

test.each([
  ["hard", linkSync],
  ["symbolic", symlinkSync],
])("amending a %s link leaves the other name as it was", (_, link) => {
  const file = written();
  link(file, `${file}.link`);
  amendFile(`${file}.link`, "new");
  expect([file, `${file}.link`].map((path) => readFileSync(path, "utf8"))).toEqual(["old", "new"]);
});

test("a read-only file is replaced", () => {
  const file = written();
  chmodSync(file, 0o400);
  amendFile(file, "new");
  expect(readFileSync(file, "utf8")).toBe("new");
});
