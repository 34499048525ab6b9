// The bundle holds copies of libraries, whose licences ask that their notices go with it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** These ask for nothing but the notice. A library under any other belongs in `dependencies`, unbundled. */
const PERMISSIVE = new Set([
  "0BSD",
  "Apache-2.0",
  "BlueOak-1.0.0",
  "BSD-2-Clause",
  "BSD-3-Clause",
  "CC0-1.0",
  "ISC",
  "MIT",
]);

function isPermissive(expression = "") {
  return expression
    .replaceAll(/[()]/g, "")
    .split(" OR ")
    .some((choice) => choice.split(" AND ").every((name) => PERMISSIVE.has(name)));
}

function noticeOf(directory) {
  const { name, version, license, author } = JSON.parse(
    readFileSync(join(directory, "package.json"), "utf8"),
  );
  if (!isPermissive(license))
    throw new Error(`${name} is under ${license ?? "no licence"}, so it cannot be bundled`);
  const texts = readdirSync(directory, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(?:licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => readFileSync(join(directory, entry.name), "utf8").trim());
  const credit = author ? [`By ${author.name ?? author}.`] : [];
  return [`${name} ${version} (${license})`, ...(texts.length > 0 ? texts : credit)].join("\n\n");
}

/** Takes esbuild's account of what went into the bundle. */
export function writeLicences(metafile, root, path) {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const packages = new Set(
    inputs.flatMap((input) => /^(?!\().*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []),
  );
  const notices = [...packages].map((directory) => noticeOf(join(root, directory))).sort();
  const sections = ["The files in this directory include the following libraries.", ...notices];
  writeFileSync(path, `${sections.join(`\n\n${"-".repeat(79)}\n\n`)}\n`);
}
