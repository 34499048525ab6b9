// The top-level field `$settings`.
import { resolve } from "node:path";
import type { Cursor, Datum } from "../cue/host.ts";
import { isObject, type Value } from "../model/value.ts";
import { PravoError } from "../model/diagnostic.ts";
import { parseRefreshAge } from "./configure/meta.ts";
import { notConcrete, undeclaredIn, type OpenShape } from "./configure/openness.ts";
import { levelsOf, membersOf, plainValue } from "./datum.ts";
import { provenanceOf } from "./marks.ts";
import type { Mistakes } from "./mistakes.ts";
import type { Settings, StateLocation } from "./specification.ts";

const DEFAULT_STATE = "pravo.state";
const CREDENTIALS = ["access_key", "secret_key"];
/** The keys that say which state it is, and not how to reach it. */
const PLACE = ["backend", "path", "bucket", "prefix", "endpoint"];
const ENCRYPTION = ["encrypt", "kms_key_id"];
const S3_KEYS = [
  "bucket",
  "prefix",
  "region",
  "endpoint",
  "path_style",
  "profile",
  ...CREDENTIALS,
  ...ENCRYPTION,
];

export function defaultSettings(directory: string): Settings {
  return {
    state: { backend: "local", path: resolve(directory, DEFAULT_STATE) },
    stateInputs: [],
    refresh: 0,
    full: false,
  };
}

/** Undefined if a mistake was found, or if the settings turn on something unknown. */
export function readSettings(root: Cursor, directory: string, mistakes: Mistakes): Settings | undefined {
  const cursor = root.child("$settings");
  if (!cursor) return defaultSettings(directory);
  const read = cursor.read();
  if ("problems" in read) {
    const [unfilled] = unfilledIn(cursor);
    if (unfilled) notConcrete(unfilled.cursor, unfilled.shape, mistakes);
    else mistakes.addProblems(read.problems, ({ path }) => CREDENTIALS.some((key) => path.endsWith(key)));
    return undefined;
  }
  const { datum } = read;
  const levels = [...levelsOf(datum)];
  const [node] = levels
    .flatMap(({ marks }) => provenanceOf(marks).places)
    .filter(({ role }) => role !== "group");
  if (node) {
    const hint = "Settings are needed before anything is planned. Use literals, tags or a pravo.#Env.";
    mistakes.refuse(`$settings must be concrete, but reads ${node.address}`, cursor, hint);
    return undefined;
  }
  if (levels.some(({ kind }) => kind === "unknown")) return undefined;
  const state = datum.kind === "struct" ? datum.fields.get("state") : undefined;
  for (const [key, { marks }] of state?.kind === "struct" ? state.fields : []) {
    if (!CREDENTIALS.includes(key) && provenanceOf(marks).ephemeral)
      mistakes.refuse(`$settings.state.${key} is shown, and so cannot come from a #SecretEnv`, cursor);
  }
  const stateInputs = inputsChoosing(datum, state);
  return mistakes.attempt(cursor, () => ({
    ...settingsOf(plainValue(datum), directory),
    stateInputs,
  }));
}

/** The settings that read a variable which stands where nothing is declared. */
function unfilledIn(cursor: Cursor): { cursor: Cursor; shape: OpenShape }[] {
  const shape = cursor.shape();
  if (shape.kind !== "open") return membersOf(cursor, shape).flatMap(unfilledIn);
  return undeclaredIn(cursor, shape) ? [{ cursor, shape }] : [];
}

function inputsChoosing(settings: Datum, state: Datum | undefined): string[] {
  const fields = state?.kind === "struct" ? [...state.fields] : [];
  const inputsOf = (parts: readonly (Datum | undefined)[]): string[] =>
    parts
      .flatMap((part) => (part ? provenanceOf(part.marks).inputs : []))
      .map(({ origin, name }) => `${origin}:${name}`);
  const secret = inputsOf(fields.map(([key, field]) => (CREDENTIALS.includes(key) ? field : undefined)));
  const all = inputsOf([
    settings,
    state,
    ...fields.map(([key, field]) => (PLACE.includes(key) ? field : undefined)),
  ]);
  return [...new Set(all)]
    .filter((input) => !secret.includes(input) && !input.startsWith("secret_env:"))
    .sort();
}

function settingsOf(value: Value, directory: string): Omit<Settings, "stateInputs"> {
  const fields = new Fields("$settings", value, ["state", "refresh", "full"]);
  const age = fields.text("refresh") ?? "always";
  const refresh = parseRefreshAge(age);
  if (refresh === undefined) {
    const hint = 'Write "always", "never", or a whole number with ms, s, m, h or d, such as "12h".';
    throw refusal(`$settings.refresh is ${JSON.stringify(age)}, which is not a refresh age`, hint);
  }
  const state = stateLocationOf(fields.get("state") ?? new Map(), "$settings.state", directory);
  return { state, refresh, full: fields.flag("full") ?? false };
}

/** Takes the keys of `#LocalState` or `#S3State`. `name` is what messages call the struct. */
export function stateLocationOf(value: Value, name: string, directory: string): StateLocation {
  const fields = new Fields(name, value, ["backend", "path", "seal", ...S3_KEYS]);
  const [bucket, path, seal] = [fields.text("bucket"), fields.text("path"), fields.flag("seal")];
  const backend = fields.text("backend") ?? (bucket === undefined ? "local" : "s3");
  if (backend === "local") {
    const stray = S3_KEYS.find((key) => fields.get(key) !== undefined);
    if (stray)
      throw refusal(`${name}.${stray} is for a state in S3`, "Give a bucket and no path, or remove it.");
    if (path === "") throw refusal(`${name}.path is empty`, `Name a directory, such as "${DEFAULT_STATE}".`);
    return { backend, path: resolve(directory, path ?? DEFAULT_STATE), seal };
  }
  if (backend !== "s3")
    throw refusal(`${name}.backend is ${JSON.stringify(backend)}`, 'Write "local" or "s3".');
  if (path !== undefined)
    throw refusal(`${name} has a path, but is in S3`, "Use prefix to place it in the bucket.");
  if (!bucket) throw refusal(`${name}.bucket is required for a state in S3`);
  const [accessKey, secretKey] = CREDENTIALS.map((key) => fields.text(key));
  if ((accessKey === undefined) !== (secretKey === undefined)) {
    throw refusal(`${name} needs both access_key and secret_key, or neither`);
  }
  const [encrypt, kmsKeyId] = [fields.flag("encrypt"), fields.text("kms_key_id")];
  if (kmsKeyId === "")
    throw refusal(`${name}.kms_key_id is empty`, "Give the key's ID or ARN, or remove it.");
  if (kmsKeyId !== undefined && encrypt === false)
    throw refusal(`${name} has a kms_key_id, but encrypt is false`, "Remove one of them.");
  const endpoint = fields.text("endpoint");
  return {
    backend,
    bucket,
    prefix: fields.text("prefix") ?? "",
    region: fields.text("region"),
    endpoint,
    pathStyle: fields.flag("path_style") ?? endpoint !== undefined,
    profile: fields.text("profile"),
    accessKey,
    secretKey,
    encrypt,
    kmsKeyId,
    seal,
  };
}

/** Equal for two locations that hold one state. */
export function identityOf(location: StateLocation): string {
  if (location.backend === "local") return location.path;
  const place = `s3://${location.bucket}/${location.prefix.replace(/^\/+|\/+$/g, "")}`;
  return location.endpoint === undefined ? place : `${place} at ${location.endpoint}`;
}

function refusal(message: string, hint?: string): PravoError {
  return new PravoError("specification", message, { hint });
}

/** A struct that no schema need have checked. */
class Fields {
  readonly #name: string;
  readonly #fields: ReadonlyMap<string, Value>;

  constructor(name: string, value: Value, keys: readonly string[]) {
    if (!isObject(value)) throw refusal(`${name} must be a struct`, `Its keys are ${keys.join(", ")}.`);
    const stray = [...value.keys()].find((key) => !keys.includes(key));
    if (stray !== undefined) {
      throw refusal(
        `${name} has the unknown key ${JSON.stringify(stray)}`,
        `Its keys are ${keys.join(", ")}.`,
      );
    }
    this.#name = name;
    this.#fields = value;
  }

  get(key: string): Value | undefined {
    return this.#fields.get(key) ?? undefined;
  }

  text(key: string): string | undefined {
    const value = this.get(key);
    if (value === undefined || typeof value === "string") return value;
    throw refusal(`${this.#name}.${key} must be a string`);
  }

  flag(key: string): boolean | undefined {
    const value = this.get(key);
    if (value === undefined || typeof value === "boolean") return value;
    throw refusal(`${this.#name}.${key} must be true or false`);
  }
}
