// test_package: an API that hashes two files inside the uploaded archive, not the archive itself.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { extract } from "tar-stream";
import {
  attribute,
  block,
  Refusal,
  stringType,
  type ResourceType,
} from "../../../examples/provider-kit/index.ts";
import { changed, nameOf, save, storedInCloud, type Api } from "./api.ts";

const schema = block({
  id: attribute(stringType, "computed"),
  name: attribute(stringType, "required"),
  filename: attribute(stringType, "required"),
  source_code_hash: attribute(stringType, "optional", "computed"),
});

/** The hex SHA-512 of `main.wasm` followed by `fastly.toml`, wherever in the archive they lie. */
async function hashOf(filename: string): Promise<string> {
  const archive = extract();
  archive.end(gunzipSync(readFileSync(filename)));
  const members = new Map<string, Buffer>();
  for await (const entry of archive) members.set(posix.basename(entry.header.name), await buffer(entry));
  const hash = createHash("sha512");
  for (const name of ["main.wasm", "fastly.toml"]) {
    const content = members.get(name);
    if (!content) throw new Refusal(`The package has no ${name}`, { attribute: "filename" });
    hash.update(content);
  }
  return hash.digest("hex");
}

export const packageType: ResourceType<Api> = {
  ...storedInCloud(schema),
  async put(api, planned, prior, config) {
    api.cloud.note(`${prior ? "update" : "create"} ${nameOf(planned)}`);
    const hash = await hashOf(String(planned.get("filename")));
    if ((config.get("source_code_hash") ?? hash) !== hash) {
      throw new Refusal("The package has another hash", { attribute: "source_code_hash" });
    }
    return save(api, schema, changed(planned, { source_code_hash: hash }));
  },
};
