import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { PravoError } from "../../model/diagnostic.ts";
import { parseProviderSource, type ProviderSource } from "../../model/provider-source.ts";
import { decodeText } from "../../system/text.ts";
import { codeOf, compareBytewise, replaceText } from "./files.ts";
import { LockSyntaxError, parseFields, type Field, type Fields } from "./lock-syntax.ts";
import { isPlatform } from "./release.ts";
import { isVersion } from "./version.ts";

export const LOCK_FILE = "pravo.lock.cue";

export interface LockedProvider {
  readonly version: string;
  readonly constraints?: string;
  /** By platform: `sha256:` of the archive, or `h1:` of the files in it. */
  readonly hashes: ReadonlyMap<string, string>;
}

export type Lock = ReadonlyMap<ProviderSource, LockedProvider>;

/** A state in a bucket. */
export interface LockedState {
  readonly lineage: string;
  readonly bucket: string;
  readonly prefix: string;
  readonly endpoint?: string | undefined;
}

/** By environment. The key is undefined in a root that has none. */
export type LockedStates = ReadonlyMap<string | undefined, LockedState>;

interface LockFile {
  readonly providers: Lock;
  readonly states: LockedStates;
}

const STATE_FIELDS = ["lineage", "bucket", "prefix", "endpoint"] as const;
const HASH = /^(?:sha256:[0-9a-f]{64}|h1:[A-Za-z0-9+/]{43}=)$/;

function structOf({ name, line, value }: Field, allowed?: readonly string[]): Fields {
  if (typeof value === "string") throw new LockSyntaxError(line, `${name} must be a struct`);
  const stray = [...value.values()].find((field) => allowed?.includes(field.name) === false);
  if (stray) throw new LockSyntaxError(stray.line, `unknown field ${JSON.stringify(stray.name)}`);
  return value;
}

function textOf({ name, line, value }: Field, what: string, isValid: (text: string) => boolean): string {
  if (typeof value === "string" && isValid(value)) return value;
  throw new LockSyntaxError(line, `${name} must be ${what}`);
}

function sourceOf({ name, line }: Field): ProviderSource {
  try {
    return parseProviderSource(name);
  } catch {
    throw new LockSyntaxError(line, `${JSON.stringify(name)} is not a provider source`);
  }
}

function providerOf(entry: Field): LockedProvider {
  const fields = structOf(entry, ["version", "constraints", "hashes"]);
  const [version, constraints, hashes] = ["version", "constraints", "hashes"].map((name) => fields.get(name));
  if (!version) throw new LockSyntaxError(entry.line, `${entry.name} has no version`);
  const byPlatform = [...(hashes ? structOf(hashes).values() : [])].map((field): [string, string] => {
    if (!isPlatform(field.name)) {
      throw new LockSyntaxError(field.line, `${JSON.stringify(field.name)} is not a platform`);
    }
    return [field.name, textOf(field, "a sha256: or h1: hash", (text) => HASH.test(text))];
  });
  return {
    version: textOf(version, "a version such as 1.2.3", isVersion),
    ...(constraints && { constraints: textOf(constraints, "a string", () => true) }),
    hashes: new Map(byPlatform),
  };
}

function stateOf(entry: Field): LockedState {
  const fields = structOf(entry, STATE_FIELDS);
  const [lineage, bucket, prefix = "", endpoint] = STATE_FIELDS.map((name) => {
    const field = fields.get(name);
    return field && textOf(field, "a string", () => true);
  });
  if (!lineage || !bucket)
    throw new LockSyntaxError(entry.line, `${entry.name} needs a lineage and a bucket`);
  return { lineage, bucket, prefix, endpoint };
}

export function parseLock(text: string): Lock {
  return parseLockFile(text).providers;
}

function parseLockFile(text: string): LockFile {
  try {
    const file = structOf({ name: LOCK_FILE, line: 1, value: parseFields(text) }, [
      "providers",
      "state",
      "states",
    ]);
    const entriesOf = (name: string): Field[] =>
      [file.get(name) ?? []].flat().flatMap((table) => [...structOf(table).values()]);
    const states = new Map<string | undefined, LockedState>(
      entriesOf("states").map((entry) => [entry.name, stateOf(entry)]),
    );
    const only = file.get("state");
    if (only) states.set(undefined, stateOf(only));
    return {
      providers: new Map(entriesOf("providers").map((entry) => [sourceOf(entry), providerOf(entry)])),
      states,
    };
  } catch (error) {
    if (!(error instanceof LockSyntaxError)) throw error;
    throw new PravoError("failure", `${LOCK_FILE}:${error.line}: ${error.message}`, {
      hint: 'Correct the file, or delete it and run "pravo init" to choose versions afresh.',
    });
  }
}

/** Lines up the values, as `cue fmt` does. */
function aligned(indent: string, fields: readonly (readonly [string, string])[]): string[] {
  const width = Math.max(...fields.map(([label]) => label.length)) + 2;
  return fields.map(([label, value]) => indent + `${label}:`.padEnd(width) + JSON.stringify(value));
}

function sorted<Item>(map: ReadonlyMap<string, Item>): [string, Item][] {
  return [...map].sort(([a], [b]) => compareBytewise(a, b));
}

function stateLines([row, state]: readonly [string | undefined, LockedState]): string[] {
  const fields = STATE_FIELDS.flatMap((name) => (state[name] ? [[name, state[name]] as const] : []));
  return [
    "",
    row === undefined ? "state: {" : `states: ${JSON.stringify(row)}: {`,
    ...aligned("\t", fields),
    "}",
  ];
}

export function formatLock(lock: Lock, states: LockedStates = new Map()): string {
  const entries = sorted(lock).flatMap(([source, { version, constraints, hashes }]) => [
    "",
    `providers: "${source}": {`,
    ...aligned("\t", [
      ["version", version],
      ...(constraints === undefined ? [] : [["constraints", constraints] as const]),
    ]),
    "\thashes: {",
    ...aligned(
      "\t\t",
      sorted(hashes).map(([platform, hash]) => [`"${platform}"`, hash]),
    ),
    "\t}",
    "}",
  ]);
  const rows = [...states].sort(([a = ""], [b = ""]) => compareBytewise(a, b)).flatMap(stateLines);
  return [
    '// This file is maintained by "pravo init". Commit it to version control.',
    ...entries,
    ...rows,
    "",
  ].join("\n");
}

async function readLockFile(root: string): Promise<LockFile> {
  try {
    return parseLockFile(decodeText(await readFile(join(root, LOCK_FILE))));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return { providers: new Map(), states: new Map() };
    throw error;
  }
}

/** Leaves a file that already says this alone, with its comments and line ends, and then returns false. */
async function amendLockFile(root: string, parts: Partial<LockFile>): Promise<boolean> {
  const former = await readLockFile(root);
  const { providers, states } = { ...former, ...parts };
  const text = formatLock(providers, states);
  if (text === formatLock(former.providers, former.states)) return false;
  await replaceText(join(root, LOCK_FILE), text);
  return true;
}

export async function readLock(root: string): Promise<Lock> {
  return (await readLockFile(root)).providers;
}

export async function writeLock(root: string, providers: Lock): Promise<void> {
  await amendLockFile(root, { providers });
}

export async function readLockedStates(root: string): Promise<LockedStates> {
  return (await readLockFile(root)).states;
}

export function writeLockedStates(root: string, states: LockedStates): Promise<boolean> {
  return amendLockFile(root, { states });
}
