import { PravoError } from "../../model/diagnostic.ts";
import { elementsOf, unwrap, type ObjectValue } from "../../model/value.ts";

const ALGORITHMS = ["sha256", "sha512", "sha1", "md5"];

/** The fields of a `#Digest`. */
export interface DigestRequest {
  readonly files: readonly string[];
  readonly archive: string | undefined;
  readonly url: URL | undefined;
  readonly algorithm: string;
  readonly names: boolean;
}

function invalid(message: string, hint?: string): PravoError {
  return new PravoError("specification", message, { hint });
}

function textField(fields: ObjectValue, name: string): string | undefined {
  const value = unwrap(fields.get(name) ?? null) ?? undefined;
  if (value === undefined || (typeof value === "string" && value !== "")) return value;
  throw invalid(`${name} must be a string that is not empty`);
}

function parseUrl(text: string): URL {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw invalid("url must be an http or https URL");
}

export function parseRequest(fields: ObjectValue): DigestRequest {
  const files = elementsOf(fields.get("files") ?? [])?.map(unwrap);
  if (!files?.every((file) => typeof file === "string") || files.includes("")) {
    throw invalid("files must be a list of paths, directories or globs");
  }
  const [archive, url, algorithm = "sha256"] = ["archive", "url", "algorithm"].map((name) =>
    textField(fields, name),
  );
  if (!ALGORITHMS.includes(algorithm)) throw invalid(`algorithm must be one of ${ALGORITHMS.join(", ")}`);
  if (archive !== undefined && url !== undefined) {
    throw invalid("archive and url exclude each other", "With url, files names members of the download.");
  }
  if (files.length === 0 && archive === undefined && url === undefined) {
    throw invalid("there is nothing to hash", "Set files, archive or url.");
  }
  const names = unwrap(fields.get("names") ?? null) === true;
  return { files, archive, url: url === undefined ? undefined : parseUrl(url), algorithm, names };
}
