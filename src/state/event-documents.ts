import type { Salted } from "../log/chain.ts";
import type { Address } from "../model/address.ts";
import type { Change, PlanReport } from "../model/change.ts";
import type { Document } from "../model/json.ts";
import { idOf, type InputKind } from "../model/sources.ts";
import type { Value } from "../model/value.ts";
import { decodeMarked, decodeObject, decodeValue, type EncodedMarked, type EncodedValue } from "./codec.ts";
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
import { PURGED, type StoredObject } from "./record.ts";
import type { Redactor } from "./redactor.ts";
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

interface Options extends Masking {
  readonly redactor: Redactor;
}

export function eventDocument(
  header: Header,
  payloads: readonly (Salted | undefined)[],
  options: Options,
): EventDocument {
  // The version and the links are the log's own business.
  const { seq, txn, time, type, v: _version, after: _links, ...body } = header;
  const json = (index: number): unknown => parsePayload(payloads[index]);
  const values = payloads.length === 0 ? {} : valuesOf(header, json, payloads.length, options);
  const binding = "binding" in header ? { binding: bindingDocument(header.binding) } : {};
  return { seq, txn, time, type, ...fieldsOf(body), ...binding, ...values };
}

function valuesOf(header: Header, json: (index: number) => unknown, count: number, options: Options): Fields {
  const { redactor } = options;
  const objectAt = (address: Address, object: StoredObject): Fields =>
    objectDocument(redactor.object(address, header.seq, object), options);
  const first = json(0);
  const shown = (show: () => Document): Document => (first === undefined ? PURGED : show());
  switch (header.type) {
    case "TransactionBegun":
      return {
        command: shown(() => redactor.command(String(first))),
        reason: count > 1 ? redactor.text((json(1) as string | undefined) ?? PURGED) : undefined,
      };
    case "TransactionFinished":
      return { summary: shown(() => String(first)) };
    case "CallFailed":
      return { message: shown(() => redactor.text(String(first))) };
    case "ProviderRecorded":
      return {
        configuration: shown(() =>
          valueDocument(redactor.providerSettings(header.key, decodeValue(first)), options),
        ),
      };
    case "NodeRestored": {
      const node = restoredNode(
        header,
        Array.from({ length: count }, (_, index) => json(index) as ObjectPayload | undefined),
      );
      const outline = node.record && outlineDocument(node.record, []);
      const contents = contentsDocument(node, (each) => objectAt(header.address, each));
      return { record: outline, deposed_objects: undefined, ...contents };
    }
    case "OutputsChanged":
      return {
        outputs: header.outputs.map((output, index) => {
          const value = json(index) as EncodedMarked | undefined;
          const marked = value && redactor.output(output.name, decodeMarked(value));
          return { ...output, value: marked ? valueDocument(marked, options) : PURGED };
        }),
      };
    case "ApplyBegun":
      return {
        sources: shown(() =>
          sourcesDocument(first as StoredInputs, json(1) as StoredFile[] | undefined, options),
        ),
      };
    case "PlanMade": {
      const details = Array.from(
        { length: count - 1 },
        (_, index) => json(index + 1) as ChangeDetail | undefined,
      );
      const plan = (): PlanReport => decodePlan({ outline: first as PlanOutline, details });
      return { plan: shown(() => planDocument(redactor.plan(plan(), header.seq), options)) };
    }
    default: {
      const payload = first as ObjectPayload | undefined;
      if (!payload || !("address" in header)) return { attributes: PURGED };
      return {
        ...digestsDocument(payload),
        ...(payload.object && objectAt(header.address, decodeObject(payload.object))),
      };
    }
  }
}

/** `files` is left out where they are those of the apply before. */
function sourcesDocument(
  stored: StoredInputs,
  files: readonly StoredFile[] | undefined,
  options: Options,
): Fields {
  const { redactor } = options;
  const given = (kind: InputKind, pairs: StoredInputs["tags"]): Document =>
    new Map(
      pairs.map(([name, value]) => [
        name,
        value !== null && redactor.hidesInput(idOf({ kind, name }), value) ? null : value,
      ]),
    );
  const computed = (value: EncodedValue): Value =>
    valueDocument(redactor.value({ value: decodeValue(value), sensitive: [] }), options);
  return {
    files: files?.map(({ path }) => path),
    tags: given("tag", stored.tags),
    switches: stored.switches,
    variables: given("variable", stored.variables),
    env: given("env", stored.env),
    inputs: new Map(stored.inputs.map(([address, value]) => [address, computed(value)])),
    providers: new Map(stored.providers),
  };
}

function planDocument({ changes, outputs, ...rest }: PlanReport, masking: Masking): Fields {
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
