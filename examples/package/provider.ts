// A provider for an API that reports the hash of two files inside the uploaded archive, not of the archive.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { extract } from "tar-stream";
import { attribute, block, Refusal, serve, stringType, type ResourceType } from "../provider-kit/index.ts";

/** The "API" keeps its one package in this file. */
const UPLOADED = "uploaded.tar.gz";

/** The hex SHA-512 of `main.wasm` followed by `fastly.toml`, wherever in the archive they lie. */
async function hashOf(content: Buffer): Promise<string> {
  const archive = extract();
  archive.end(gunzipSync(content));
  const members = new Map<string, Buffer>();
  for await (const entry of archive) members.set(posix.basename(entry.header.name), await buffer(entry));
  const hash = createHash("sha512");
  for (const name of ["main.wasm", "fastly.toml"]) {
    const member = members.get(name);
    if (!member) throw new Refusal(`The package has no ${name}`, { attribute: "filename" });
    hash.update(member);
  }
  return hash.digest("hex");
}

const edgePackage: ResourceType<object> = {
  schema: block({
    filename: attribute(stringType, "required"),
    source_code_hash: attribute(stringType, "optional", "computed"),
  }),
  async put(_, planned) {
    const filename = planned.get("filename");
    const content = readFileSync(typeof filename === "string" ? filename : "");
    const hash = await hashOf(content);
    writeFileSync(UPLOADED, content);
    return new Map(planned).set("source_code_hash", hash);
  },
  async read(_, current) {
    return existsSync(UPLOADED)
      ? new Map(current).set("source_code_hash", await hashOf(readFileSync(UPLOADED)))
      : null;
  },
  delete: () => rmSync(UPLOADED, { force: true }),
};

void serve({ settings: block({}), configure: () => ({}), resources: { edge_package: edgePackage } });
