import { digestOf } from "../log/chain.ts";
import { parseFields } from "../log/files.ts";
import type { Keys } from "../log/seal.ts";
import type { Address } from "../model/address.ts";
import { formatJson, replaceSensitive, unlessEmpty, type Document } from "../model/json.ts";
import type { Path } from "../model/path.ts";
import { typeToJson } from "../model/type.ts";
import { DynamicValue, entriesOf, SetValue, type Value } from "../model/value.ts";
import { encodeMarked, encodeValue, type EncodedMarked, type EncodedValue } from "./codec.ts";
import {
  contentsDocument,
  objectDocument,
  outlineDocument,
  transactionDocument,
  type Fields,
} from "./documents.ts";
import { nodeIn } from "./evolve.ts";
import { encodeNode } from "./evolve-node.ts";
import type { TransactionRecord } from "./history.ts";
import type { Projection } from "./projection.ts";
import type { ProviderRecord, ResourceRecord, StoredObject } from "./record.ts";

// The files of the JSON projection. Each is a function of the log alone, so a replay writes the same bytes.

export const OUTPUTS_FILE = "outputs.json";
export const RECOVERY_FILE = ".recovery";
export const RESOURCES = "resources";
export const TRANSACTIONS = "txn";

/** Most file systems allow 255 bytes. */
const LONGEST_NAME = 240;

export function fileNameOf(name: string): string {
  const hex = (unit: string): string => unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  const escaped = name.replace(/[^A-Za-z0-9._-]/g, (unit) => `%${hex(unit)}`);
  if (escaped.length <= LONGEST_NAME) return `${escaped}.json`;
  const hash = Buffer.from(digestOf(name), "base64url").toString("hex", 0, 16);
  return `${escaped.slice(0, LONGEST_NAME - hash.length - 1)}-${hash}.json`;
}

function textOf(document: Document): string {
  return `${formatJson(document, "  ")}\n`;
}

const CHECKSUM = /,\n {2}"checksum": "([\w-]+)"\n\}\n$/;

export function withChecksum(document: Fields): string {
  const body = textOf(document).slice(0, -"\n}\n".length);
  return `${body},\n  "checksum": "${digestOf(body)}"\n}\n`;
}

export function hasChecksum(text: string): boolean {
  const match = CHECKSUM.exec(text);
  return match !== null && match[1] === digestOf(text.slice(0, match.index));
}

function sealedIf(keys: Keys | undefined, fields: Fields): Fields {
  return keys ? { $sealed: keys.sealText(formatJson(fields)) } : fields;
}

/** What JSON cannot say about the value at a path: that it is a set, or the type that it came with. */
export type Annotation = readonly [Path, unknown];

function annotate(value: Value, path: Path, annotations: Annotation[]): void {
  if (typeof value !== "object" || value === null) return;
  if (value instanceof DynamicValue) {
    annotate(value.value, path, annotations);
    annotations.push([path, typeToJson(value.type)]);
    return;
  }
  for (const [step, member] of entriesOf(value)) {
    if (typeof member === "object" && member !== null) annotate(member, [...path, step], annotations);
  }
  if (value instanceof SetValue) annotations.push([path, "set"]);
}

function wholeObject(object: StoredObject): Fields {
  const annotations: Annotation[] = [];
  annotate(object.attributes, ["attributes"], annotations);
  annotate(object.identity?.value ?? null, ["identity", "value"], annotations);
  const types = unlessEmpty(annotations) as Document | undefined;
  return Object.assign(objectDocument(object, { showSensitive: true }), { types });
}

export function resourceText(projection: Projection, record: ResourceRecord, keys: Keys | undefined): string {
  const node = nodeIn(projection, record.address);
  const contents = sealedIf(keys, contentsDocument(node, wholeObject));
  return withChecksum(Object.assign(outlineDocument(record, node.doubts), contents));
}

const RESOURCE_START = '{\n  "addr": ';

/** The name of the resource file that starts with this text. */
export function resourceFileNameIn(text: string): string | undefined {
  const address = parseFields(`${/^.*\n.*"(?=,)/.exec(text)?.[0]}}`)?.["addr"];
  return typeof address === "string" && text.startsWith(RESOURCE_START) ? fileNameOf(address) : undefined;
}

/** Whether a text was once a resource file, though it may have been cut short or edited since. */
export function wasResourceText(text: string): boolean {
  return (
    RESOURCE_START.startsWith(text.slice(0, RESOURCE_START.length)) || /"checksum":\s*"[\w-]{43}"/.test(text)
  );
}

export function transactionText(transaction: TransactionRecord, keys: Keys | undefined): string {
  const document = transactionDocument(transaction);
  const { command, summary, ...rest } = document;
  return textOf(keys ? { ...rest, ...sealedIf(keys, { command, summary }) } : document);
}

/** False before the first apply. */
export function hasOutputsFile({ outputs, marks }: Projection): boolean {
  return marks.lastApply !== undefined || outputs.size > 0;
}

export function outputsText(projection: Projection, keys: Keys | undefined): string | undefined {
  if (!hasOutputsFile(projection)) return undefined;
  const values = [...projection.outputs].map(([name, output]): [string, Value] => {
    const value = replaceSensitive(output, (secret) => new Map([["$sensitive", secret]]));
    return [name, keys ? new Map([["$sealed", keys.sealText(formatJson(value))]]) : value];
  });
  return textOf(new Map(values));
}

/** All that a repair needs and that no resource file holds, in the log's own encoding. */
export interface Recovery {
  readonly outputs: readonly (readonly [Address, EncodedMarked])[];
  readonly providers: readonly (Omit<ProviderRecord, "configuration"> & {
    readonly configuration: EncodedValue;
  })[];
  /** Deposed objects and doubts at addresses that have no record. */
  readonly nodes: readonly (readonly [Address, ReturnType<typeof encodeNode>])[];
  readonly tags: readonly (readonly [string, number])[];
}

export function recoveryText(projection: Projection, keys: Keys | undefined): string {
  const { outputs, providers, deposed, doubts, tags, records } = projection;
  const unrecorded = [...new Set([...deposed.keys(), ...doubts.keys()])].filter(
    (address) => !records.has(address),
  );
  const recovery: Recovery = {
    outputs: [...outputs].map(([name, output]) => [name, encodeMarked(output)]),
    providers: [...providers.values()].map((each) => ({
      ...each,
      configuration: encodeValue(each.configuration),
    })),
    nodes: unrecorded.map((address) => [address, encodeNode(nodeIn(projection, address))]),
    tags: [...tags],
  };
  return withChecksum(sealedIf(keys, { recovery: JSON.stringify(recovery) }));
}
