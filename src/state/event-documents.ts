import type { Salted } from "../log/chain.ts";
import type { Change } from "../model/change.ts";
import type { Document } from "../model/json.ts";
import { decodeMarked, decodeObject, decodeValue, type EncodedMarked } from "./codec.ts";
import {
  bindingDocument,
  contentsDocument,
  digestsDocument,
  objectDocument,
  outlineDocument,
  valueDocument,
} from "./documents.ts";
import type { Fields, Masking } from "./documents.ts";
import { restoredNode } from "./evolve-node.ts";
import type { Header, ObjectPayload } from "./format.ts";
import type { EventDocument } from "./history.ts";
import { parsePayload } from "./reader.ts";
import { PURGED } from "./record.ts";
import { decodePlan, type ChangeDetail, type PlanOutline } from "./stored-plan.ts";
import type { StoredFile, StoredInputs } from "./stored-sources.ts";

const RENAMED: ReadonlyMap<string, string> = new Map([
  ["address", "addr"],
  ["addresses", "addrs"],
  ["before", "before_revision"],
]);

/** Plain data with its field names as the JSON of commands spells them. */
function snakeCased(data: unknown): Document | undefined {
  if (Array.isArray(data)) return data.map((item) => snakeCased(item) ?? null);
  if (typeof data !== "object" || data === null || data instanceof Map) return data as Document | undefined;
  return fieldsOf(data);
}

function fieldsOf(data: object): Fields {
  const spell = (name: string): string =>
    RENAMED.get(name) ?? name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(data).map(([name, member]) => [spell(name), snakeCased(member)]));
}

export function eventDocument(
  header: Header,
  payloads: readonly (Salted | undefined)[],
  masking: Masking,
): EventDocument {
  // The version and the links are the log's own business.
  const { seq, txn, time, type, v: _version, after: _links, ...body } = header;
  const json = (index: number): unknown => parsePayload(payloads[index]);
  const values = payloads.length === 0 ? {} : valuesOf(header, json, payloads.length, masking);
  const binding = "binding" in header ? { binding: bindingDocument(header.binding) } : {};
  return { seq, txn, time, type, ...fieldsOf(body), ...binding, ...values };
}

function valuesOf(header: Header, json: (index: number) => unknown, count: number, masking: Masking): Fields {
  const first = json(0);
  const shown = (show: () => Document): Document => (first === undefined ? PURGED : show());
  switch (header.type) {
    case "TransactionBegun":
      return {
        command: shown(() => String(first)),
        reason: count > 1 ? ((json(1) as string | undefined) ?? PURGED) : undefined,
      };
    case "TransactionFinished":
      return { summary: shown(() => String(first)) };
    case "CallFailed":
      return { message: shown(() => String(first)) };
    case "ProviderRecorded":
      return { configuration: shown(() => decodeValue(first)) };
    case "NodeRestored": {
      const node = restoredNode(
        header,
        Array.from({ length: count }, (_, index) => json(index) as ObjectPayload | undefined),
      );
      const outline = node.record && outlineDocument(node.record, []);
      const contents = contentsDocument(node, (each) => objectDocument(each, masking));
      return { record: outline, deposed_objects: undefined, ...contents };
    }
    case "OutputsChanged":
      return {
        outputs: header.outputs.map((output, index) => {
          const value = json(index) as EncodedMarked | undefined;
          return { ...output, value: value ? valueDocument(decodeMarked(value), masking) : PURGED };
        }),
      };
    case "ApplyBegun":
      return {
        sources: shown(() => sourcesDocument(first as StoredInputs, json(1) as StoredFile[] | undefined)),
      };
    case "PlanMade": {
      const details = Array.from(
        { length: count - 1 },
        (_, index) => json(index + 1) as ChangeDetail | undefined,
      );
      return { plan: shown(() => planDocument(first as PlanOutline, details, masking)) };
    }
    default: {
      const payload = first as ObjectPayload | undefined;
      if (!payload) return { attributes: PURGED };
      return {
        ...digestsDocument(payload),
        ...(payload.object && objectDocument(decodeObject(payload.object), masking)),
      };
    }
  }
}

/** `files` is left out where they are those of the apply before. */
function sourcesDocument(stored: StoredInputs, files: readonly StoredFile[] | undefined): Fields {
  return {
    files: files?.map(({ path }) => path),
    tags: new Map(stored.tags),
    switches: stored.switches,
    variables: new Map(stored.variables),
    env: new Map(stored.env),
    inputs: new Map(stored.inputs.map(([address, value]) => [address, decodeValue(value)])),
    providers: new Map(stored.providers),
  };
}

function planDocument(
  outline: PlanOutline,
  details: readonly (ChangeDetail | undefined)[],
  masking: Masking,
): Fields {
  const { changes, outputs, ...rest } = decodePlan({ outline, details });
  const sided = ({ before, after, ...others }: Pick<Change, "before" | "after">): Fields => ({
    ...fieldsOf(others),
    before: before && valueDocument(before, masking),
    after: after && valueDocument(after, masking),
  });
  return {
    ...fieldsOf(rest),
    changes: changes.map(({ drift, ...change }) => ({ ...sided(change), drift: drift && sided(drift) })),
    outputs: outputs.map(sided),
  };
}
