// Reads OpenTofu's state format 4. Attributes stay plain JSON, since only a schema can say more.
import { messageOf, PravoError } from "../../model/diagnostic.ts";
import { formatJson, parseJson } from "../../model/json.ts";
import type { RecordedMode } from "../../model/node.ts";
import { ExactNumber } from "../../model/number.ts";
import { formatPath, type Path } from "../../model/path.ts";
import { TOFU_BUILTIN_SOURCE } from "../../model/tofu.ts";
import { typeFromJson, type Type } from "../../model/type.ts";
import { isList, isObject, type ObjectValue, type Value } from "../../model/value.ts";
import type { StoredObject } from "../../state/record.ts";
import { decodeText, undecodableAt } from "../../system/text.ts";

export interface Tfstate {
  readonly instances: readonly TfInstance[];
  readonly outputs: readonly TfOutput[];
}

/** One current or deposed object. */
export interface TfInstance {
  /** As OpenTofu prints it. */
  readonly address: string;
  /** The address without any key, which is how dependencies name it. */
  readonly resource: string;
  /** The name and key of each module that holds it, outermost first. */
  readonly modules: readonly Path[];
  readonly mode: RecordedMode;
  readonly type: string;
  /** Each module's name and key, then its own. */
  readonly nameParts: Path;
  readonly provider: TfProvider;
  readonly object: StoredObject;
  /** Resources, and in a state of Terraform 0.12 also whole modules. */
  readonly dependencies: readonly string[];
  readonly tainted: boolean;
  readonly createBeforeDestroy: boolean;
  /** Its block has `destroy = false`. */
  readonly skipDestroy: boolean;
  readonly deposed: string | undefined;
  /** The fields that a newer release has added, whose meaning the import loses. */
  readonly unknownFields: readonly string[];
}

export interface TfProvider {
  readonly source: string;
  /** The modules that hold its block, its alias and its key. Empty for the default configuration. */
  readonly qualifiers: Path;
}

export interface TfOutput {
  readonly name: string;
  readonly type: Type;
  readonly value: Value;
  readonly sensitive: boolean;
}

class Malformed extends Error {}

/** A place in the document, which can name itself in a complaint. */
class Place {
  readonly value: Value;
  readonly #path: Path;

  constructor(value: Value | undefined, path: Path) {
    this.value = value ?? null;
    this.#path = path;
  }

  at(key: string): Place {
    return new Place(this.object().get(key), [...this.#path, key]);
  }

  get present(): this | undefined {
    return this.value === null ? undefined : this;
  }

  object(): ObjectValue {
    return isObject(this.value) ? this.value : this.refuse("an object");
  }

  items(): Place[] {
    if (this.value === null) return [];
    if (!isList(this.value)) return this.refuse("a list");
    return this.value.map((item, index) => new Place(item, [...this.#path, index]));
  }

  text(): string {
    return typeof this.value === "string" ? this.value : this.refuse("a string");
  }

  count(): number {
    const isCount = this.value instanceof ExactNumber && /^\d{1,15}$/.test(this.value.text);
    return isCount ? Number(this.value.text) : this.refuse("a whole number");
  }

  flag(): boolean {
    const value = this.value ?? false;
    return typeof value === "boolean" ? value : this.refuse("true or false");
  }

  /** The keys of an object that say something and are not among `known`. */
  keysBeyond(known: readonly string[]): string[] {
    return [...this.object()].flatMap(([key, member]) => (member && !known.includes(key) ? key : []));
  }

  key(): string | number {
    return typeof this.value === "string" ? this.value : this.count();
  }

  refuse(wanted: string): never {
    throw new Malformed(`${formatPath(this.#path) || "it"} is not ${wanted}`);
  }
}

export function parseTfstate(bytes: Uint8Array, file: string): Tfstate {
  const refusal = (why: string, hint: string): PravoError =>
    new PravoError("failure", `${file} ${why}`, { hint });
  const pull = '"tofu state pull > FILE" writes the file to import.';
  const text = decodeText(bytes);
  if (undecodableAt(bytes, text) !== undefined) throw refusal("is not text in UTF-8 or UTF-16", pull);
  let document: Place;
  try {
    document = new Place(parseJson(text), []);
  } catch {
    // The parser's own message would quote the text, which holds secrets.
    throw refusal("is not a state file: it is not JSON", pull);
  }
  try {
    if (document.at("encrypted_data").present) throw refusal("is encrypted", pull);
    if (document.at("backend").present) throw refusal("names a backend and holds no state", pull);
    const version = document.at("version").count();
    if (version !== 4) {
      const hint = 'OpenTofu rewrites an older state in format 4 with "tofu apply -refresh-only".';
      throw refusal(`has format ${version}, and pravo reads format 4`, hint);
    }
    const outputs = document.at("outputs");
    return {
      instances: document.at("resources").items().flatMap(instancesOf),
      outputs: [...(outputs.present?.object().keys() ?? [])].map((name) => outputOf(name, outputs.at(name))),
    };
  } catch (error) {
    throw error instanceof Malformed ? refusal(`is not a state file: ${messageOf(error)}`, pull) : error;
  }
}

function outputOf(name: string, output: Place): TfOutput {
  const { value } = output.at("value");
  return { name, type: typeAt(output.at("type")), value, sensitive: output.at("sensitive").flag() };
}

function typeAt(place: Place): Type {
  try {
    return typeFromJson(JSON.parse(formatJson(place.value)));
  } catch {
    return place.refuse("a type");
  }
}

const RESOURCE_FIELDS = ["module", "mode", "type", "name", "each", "provider", "instances"];
const INSTANCE_FIELDS = [
  "index_key",
  "status",
  "deposed",
  "provider",
  "schema_version",
  "attributes",
  "sensitive_attributes",
  "private",
  "identity",
  "identity_schema_version",
  "dependencies",
  "depends_on",
  "create_before_destroy",
  "skip_destroy",
];

function instancesOf(resource: Place): TfInstance[] {
  const { value: mode } = resource.at("mode");
  // OpenTofu 1.11 may list an ephemeral resource, with nothing of its value.
  if (mode === "ephemeral") return [];
  if (mode !== "managed" && mode !== "data") return resource.at("mode").refuse('"managed" or "data"');
  const [type, name] = [resource.at("type").text(), resource.at("name").text()];
  const module = resource.at("module");
  const modules = module.present ? modulesIn(module.text()) : [];
  if (!modules) return module.refuse("the address of a module");
  const local = `${mode === "data" ? "data." : ""}${type}.${name}`;
  const address = module.value ? `${module.text()}.${local}` : local;
  const inModule = (name: string): string =>
    [...modules.map(([called]) => `module.${called}`), name].join(".");
  return resource
    .at("instances")
    .items()
    .map((instance) => {
      const key = instance.at("index_key").present?.key();
      const texts = (field: string): string[] =>
        instance
          .at(field)
          .items()
          .map((item) => item.text());
      const status = instance.at("status").present;
      if (status?.value && status.value !== "tainted") status.refuse('"tainted"');
      return {
        address: key === undefined ? address : `${address}[${JSON.stringify(key)}]`,
        resource: inModule(local),
        modules,
        mode,
        type,
        nameParts: [...modules.flat(), name, ...(key === undefined ? [] : [key])],
        provider: providerAt(instance.at("provider").present ?? resource.at("provider")),
        object: objectAt(instance),
        dependencies: [
          ...texts("dependencies"),
          // Terraform 0.12 wrote them from within the module, some with a key.
          ...texts("depends_on").map((name) => inModule(name.replace(/\[.*/s, ""))),
        ],
        tainted: status?.value === "tainted",
        createBeforeDestroy: instance.at("create_before_destroy").flag(),
        skipDestroy: instance.at("skip_destroy").flag(),
        deposed: instance.at("deposed").present?.text() || undefined,
        unknownFields: [...resource.keysBeyond(RESOURCE_FIELDS), ...instance.keysBeyond(INSTANCE_FIELDS)],
      };
    });
}

function objectAt(instance: Place): StoredObject {
  const attributes = instance.at("attributes");
  if (instance.at("attributes_flat").present) {
    attributes.refuse('there, as "tofu apply -refresh-only" would put it in place of attributes_flat');
  }
  const bytes = instance.at("private").present?.text();
  const identity = instance.at("identity").present;
  const versionAt = (key: string): number => instance.at(key).present?.count() ?? 0;
  return {
    schemaVersion: versionAt("schema_version"),
    attributes: attributes.object(),
    sensitive: instance
      .at("sensitive_attributes")
      .items()
      .map((path) => pathAt(path)),
    ...(bytes && { private: new Uint8Array(Buffer.from(bytes, "base64")) }),
    ...(identity && { identity: { version: versionAt("identity_schema_version"), value: identity.value } }),
  };
}

/** A member of a set is named by its value, so the path ends at the set. */
function pathAt(steps: Place): Path {
  const path: (string | number)[] = [];
  for (const step of steps.items()) {
    const key = step.at("type").value === "index" ? step.at("value").at("value") : step.at("value");
    if (typeof key.value === "string") path.push(key.value);
    else if (key.value instanceof ExactNumber) path.push(Number(key.value.text));
    else break;
  }
  return path;
}

const KEY = String.raw`\[(\d+|"(?:[^"\\]|\\.)*")\]`;
const MODULE = new RegExp(String.raw`module\.([^.[]+)(?:${KEY})?(?:\.|$)`, "gy");
const PROVIDER = new RegExp(
  String.raw`^(.*?)provider(?:\["([^"]+)"\]|\.([\w-]+))(?:\.([^.[]+))?(?:${KEY})?$`,
  "s",
);

/** The name and key of each. Undefined if the text is not a path of modules. */
function modulesIn(text: string): Path[] | undefined {
  if (text.replace(MODULE, "") !== "") return undefined;
  return [...text.matchAll(MODULE)].map(([, name = "", key]) => [name, ...keyIn(key)]);
}

/** Terraform 0.12 wrote `provider.NAME`, and OpenTofu takes that for the provider of that name from hashicorp. */
function providerAt(place: Place): TfProvider {
  const [, module = "", written, name, alias, key] = PROVIDER.exec(place.text()) ?? [];
  const source = written ?? (name === "terraform" ? TOFU_BUILTIN_SOURCE : name && `hashicorp/${name}`);
  const modules = modulesIn(module);
  if (source === undefined || !modules) return place.refuse("the address of a provider");
  return { source, qualifiers: [...modules.flat(), ...(alias ? [alias] : []), ...keyIn(key)] };
}

const ESCAPED: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };

/** A string key is quoted as HCL does, which has escapes that JSON lacks. */
function keyIn(text: string | undefined): Path {
  if (text === undefined) return [];
  if (!text.startsWith('"')) return [Number(text)];
  const escape = /\\(?:u(\p{AHex}{4})|U00(0\p{AHex}{5}|10\p{AHex}{4})|(.))|([$%])\4\{/gu;
  const unescaped = (_: string, short?: string, long?: string, letter = "", sign?: string): string => {
    const code = short ?? long;
    if (code !== undefined) return String.fromCodePoint(parseInt(code, 16));
    return sign === undefined ? (ESCAPED[letter] ?? letter) : `${sign}{`;
  };
  return [text.slice(1, -1).replace(escape, unescaped)];
}
