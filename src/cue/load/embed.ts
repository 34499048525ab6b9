import { dirname, join, posix } from "node:path";
import { type CueError, loadError } from "../error.ts";
import { NumberError } from "../number/decimal.ts";
import { BuiltinError, type Data } from "../stdlib/builtin.ts";
import { loadDecoder } from "../stdlib/registry.ts";
import { compareStrings } from "../stdlib/utf8.ts";
import type { Attribute, Expression, Field, File } from "../syntax/ast.ts";
import { attributeArguments } from "../syntax/attribute.ts";
import { decodeFile, decodeSource } from "../syntax/decode.ts";
import { walk } from "../syntax/walk.ts";
import { literalOf } from "./literal.ts";
import type { Reader } from "./reader.ts";

export interface Embed {
  readonly field: Field;
  readonly attribute: Attribute;
}

const typesByExtension = new Map(
  Object.entries({
    ".json": "json",
    ".yaml": "yaml",
    ".yml": "yaml",
    ".toml": "toml",
    ".txt": "text",
    ".cue": "cue",
  }),
);

/** A file's `@embed` attributes, which count only under `@extern(embed)`. */
export function embedsIn(file: File): Embed[] {
  const externs = file.attributes.filter(({ name }) => name === "extern");
  const other = externs.find((attribute) => attributeArguments(attribute)[0]?.key !== "embed");
  if (other !== undefined) throw loadError(`no interpreter defined for "${other.body}"`, [other]);
  const embeds: Embed[] = [];
  if (externs.length === 0) return embeds;
  walk(file.declarations, undefined, (field) => {
    if (field.kind !== "field") return;
    for (const attribute of field.attributes)
      if (attribute.name === "embed") embeds.push({ field, attribute });
  });
  return embeds;
}

/** The value of an `@embed` in the CUE file at `path`. */
export async function embedded(reader: Reader, path: string, attribute: Attribute): Promise<Expression> {
  const options = new Map(attributeArguments(attribute).map(({ key, value }) => [key, value]));
  const [file, glob, type] = [options.get("file"), options.get("glob"), options.get("type")];
  const allowEmpty = options.has("allowEmptyGlob");
  const target = file ?? glob;
  if (!target) throw refusal(attribute, "attribute must have file or glob field");
  if (file !== undefined && glob !== undefined)
    throw refusal(attribute, "attribute cannot have both file and glob field");
  if (file !== undefined && allowEmpty)
    throw refusal(attribute, "allowEmptyGlob is only valid with glob field");
  checkPath(target, attribute);
  const directory = dirname(path);
  const read = (name: string): Promise<Data> => readData(reader, directory, name, type, attribute);
  if (glob === undefined) return literalOf(await read(target), attribute);

  if (type === undefined && /[*?[]/.test(posix.extname(glob) || "*")) {
    throw refusal(attribute, "extension not fully specified; type argument required");
  }
  const names = expand(
    reader,
    directory,
    glob.split("/").map((element) => globPattern(element, glob, attribute)),
  );
  if (names.length === 0 && !allowEmpty) {
    throw refusal(
      attribute,
      `no matches for glob pattern "${glob}"`,
      "Add allowEmptyGlob if there may be none.",
    );
  }
  const contents = new Map<string, Data>();
  for (const name of names) contents.set(name, await read(name));
  return literalOf(contents, attribute);
}

function refusal(attribute: Attribute, message: string, hint?: string): CueError {
  return loadError(`@embed: ${message}`, [attribute], hint);
}

function checkPath(path: string, attribute: Attribute): void {
  const normal = posix.normalize(path).replace(/(?<=.)\/$/, "");
  if (normal !== path) throw refusal(attribute, `path not normalized, use "${normal}" instead`);
  if (path.startsWith("/")) throw refusal(attribute, "only relative files are allowed");
  if (path.split(/[/\\]/).includes("..")) throw refusal(attribute, "cannot refer to parent directory");
}

/** A wildcard does not match a leading dot. */
function globPattern(element: string, glob: string, attribute: Attribute): RegExp {
  const invalid = (reason: string): CueError =>
    refusal(attribute, `invalid glob pattern "${glob}": ${reason}`);
  if (element.includes("**")) throw invalid("'**' is not supported in patterns as of yet");
  const body = element.replace(/\[[^\]]+\]|\\?[^\w]/gu, (piece) => {
    if (piece === "*") return ".*";
    if (piece === "?") return ".";
    if (piece.startsWith("[")) return piece;
    return `\\u{${piece.codePointAt(piece.startsWith("\\") ? 1 : 0)?.toString(16)}}`;
  });
  try {
    return new RegExp(`^${element.startsWith(".") ? "" : "(?!\\.)"}${body}$`, "su");
  } catch {
    throw invalid("syntax error in pattern");
  }
}

function expand(reader: Reader, directory: string, [pattern, ...rest]: readonly RegExp[]): string[] {
  return (reader.fileSystem.list(directory) ?? [])
    .filter(({ name, isDirectory }) => pattern?.test(name) === true && isDirectory === rest.length > 0)
    .sort((one, other) => compareStrings(one.name, other.name))
    .flatMap(({ name }) =>
      rest.length === 0
        ? [name]
        : expand(reader, join(directory, name), rest).map((below) => `${name}/${below}`),
    );
}

async function readData(
  reader: Reader,
  directory: string,
  name: string,
  givenType: string | undefined,
  attribute: Attribute,
): Promise<Data> {
  const path = join(directory, name);
  for (let parent = dirname(path); parent.length > directory.length; parent = dirname(parent)) {
    if (reader.fileSystem.list(join(parent, "cue.mod")) === undefined) continue;
    throw refusal(attribute, `cannot embed file "${name}": in different module`);
  }
  const bytes = reader.bytes(path);
  if (bytes === undefined) {
    const isDirectory = reader.fileSystem.list(path) !== undefined;
    throw refusal(
      attribute,
      isDirectory ? "cannot embed directories" : `open ${name}: no such file or directory`,
    );
  }
  reader.embedded.add(reader.name(path));
  const type = givenType ?? typesByExtension.get(posix.extname(name));
  const hint = "Give type=json, yaml, toml, text or binary.";
  if (type === undefined) throw refusal(attribute, `unknown file extension ${posix.extname(name)}`, hint);
  if (type === "binary") return new Uint8Array(bytes);
  if (type !== "text" && type !== "json" && type !== "yaml" && type !== "toml") {
    throw refusal(attribute, `encoding "${type}" not (yet) supported`, hint);
  }
  // Embedded text keeps its line endings, unlike source.
  if (type === "text") return decodeFile(reader.name(path), bytes);
  const { text } = decodeSource(reader.name(path), bytes);
  try {
    return (await loadDecoder(type))(text);
  } catch (error) {
    if (!(error instanceof BuiltinError || error instanceof NumberError)) throw error;
    throw refusal(attribute, `${name}: ${error.message}`);
  }
}
