import { contentOf, digestOf } from "../log/chain.ts";
import type { PayloadRef } from "../log/log.ts";
import type { Address } from "../model/address.ts";
import { PravoError } from "../model/diagnostic.ts";
import type { ProviderSource } from "../model/provider-source.ts";
import type { InputId, Sources, Withholding } from "../model/sources.ts";
import type { Batch } from "./batch.ts";
import { decodeValue, encodeValue, type EncodedValue } from "./codec.ts";
import type { ApplyBegun } from "./events.ts";
import { parsePayload, type Logged, type Reader } from "./reader.ts";
import type { TransactionId } from "./record.ts";

type Pairs<Key, Item> = readonly (readonly [Key, Item])[];

/** The first payload of an `ApplyBegun` with sources. */
export interface StoredInputs {
  /** Where the `StoredFile`s are listed. */
  readonly files: PayloadRef;
  readonly inherits?: true;
  readonly tags: Pairs<string, string | null>;
  readonly switches?: readonly string[];
  readonly variables: Pairs<string, string | null>;
  readonly env: Pairs<string, string | null>;
  /** Absent in format 1. */
  readonly withheld?: Pairs<InputId, Withholding>;
  readonly marked?: readonly string[];
  /** Where a sealed state keeps the texts of withheld inputs, as pairs. A purge erases them and leaves the rest. */
  readonly kept?: PayloadRef;
  readonly inputs: Pairs<Address, EncodedValue>;
  readonly providers: Pairs<ProviderSource, string>;
}

/** It names no hash of the content, which would outlast a purge of the file. */
export interface StoredFile {
  readonly path: string;
  readonly at: PayloadRef;
}

/** The sources of an apply, without the files' contents. */
export interface Manifest {
  readonly inputs: StoredInputs;
  readonly files: readonly StoredFile[];
}

/** The digests of source files, each read once. A purged file has none. */
export class SourceDigests {
  readonly #reader: Reader;
  readonly #known = new Map<string, string | undefined>();

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  /** By path. */
  async of(manifest: Manifest | undefined): Promise<Map<string, string | undefined>> {
    const digests = new Map<string, string | undefined>();
    for (const { path, at } of manifest?.files ?? []) {
      if (!this.#known.has(at.join())) {
        const salted = await contentAt(this.#reader, at);
        this.#known.set(at.join(), salted && digestOf(contentOf(salted)));
      }
      digests.set(path, this.#known.get(at.join()));
    }
    return digests;
  }
}

/** A file that the last apply recorded too is not stored again, nor is a list of files that is the same. */
export async function stageApply(batch: Batch, txn: TransactionId, fact: ApplyBegun): Promise<void> {
  const { type, partial, savedPlan, basis, restored, sources } = fact;
  if (!sources) return batch.add(txn, { type, partial, savedPlan, basis, restored });

  const last = await lastManifest(batch);
  const digests = await new SourceDigests(batch.reader).of(last);
  const known = new Map(last?.files.map(({ path, at }) => [digests.get(path), at]));
  const contents: Uint8Array[] = [];
  const files = [...sources.files].map(([path, content]): StoredFile => {
    const digest = digestOf(content);
    const at = known.get(digest) ?? [batch.next, 1 + contents.push(content)];
    known.set(digest, at);
    return { path, at };
  });
  const kept = sources.kept?.size ? [[...sources.kept]] : [];
  // The second payload, if there is one, is always the list of files.
  const isListed = kept.length === 0 && JSON.stringify(files) === JSON.stringify(last?.files);
  const listed = isListed ? last?.inputs.files : undefined;
  const inputs: StoredInputs = {
    files: listed ?? [batch.next, 1],
    inherits: sources.inherits,
    tags: [...sources.tags],
    switches: sources.switches,
    variables: [...sources.variables],
    env: [...sources.env],
    withheld: [...(sources.withheld ?? [])],
    marked: sources.marked,
    kept: kept.length > 0 ? [batch.next, 2 + contents.length] : undefined,
    inputs: [...sources.inputs].map(([address, value]) => [address, encodeValue(value)]),
    providers: [...sources.providers],
  };
  batch.add(
    txn,
    { type, partial, savedPlan, basis, sources: true },
    listed ? [inputs] : [inputs, files, ...contents, ...kept],
  );
}

async function lastManifest({ reader, tables, durable }: Batch): Promise<Manifest | undefined> {
  const last = tables.threads.get("@applies") ?? 0;
  for await (const apply of reader.thread("@applies", last > durable ? 0 : last, "ApplyBegun")) {
    if (apply.header.sources) return readManifest(reader, apply);
  }
  return undefined;
}

async function contentAt(reader: Reader, [seq, index]: PayloadRef): Promise<Buffer | undefined> {
  return reader.payload((await reader.at(seq)).entry, index);
}

/** Undefined if the apply has no sources, or they were purged. */
export async function readManifest(
  reader: Reader,
  apply: Logged<"ApplyBegun">,
): Promise<Manifest | undefined> {
  const inputs = (await reader.json(apply.entry)) as StoredInputs | undefined;
  const files = inputs && (parsePayload(await contentAt(reader, inputs.files)) as StoredFile[] | undefined);
  return inputs && files && { inputs, files };
}

/** Format 1 withheld only secrets, and did not say whether a rollback could check them. */
function withheldIn({ withheld, tags, env }: StoredInputs): Pairs<InputId, Withholding> {
  const of = (kind: "tag" | "env", pairs: StoredInputs["tags"]): Pairs<InputId, Withholding> =>
    pairs.flatMap(([name, value]) => (value === null ? [[`${kind}:${name}`, "ephemeral"] as const] : []));
  return withheld ?? [...of("tag", tags), ...of("env", env)];
}

/** The inputs that are known to be secret, and not just withheld for want of proof. */
export function secretInputs(stored: StoredInputs): InputId[] {
  return withheldIn(stored).flatMap(([id, reason]) => (reason === "unproven" ? [] : id));
}

export class SourcesErased extends PravoError {
  constructor(what: string, txn: TransactionId) {
    super("failure", `${what} of transaction ${txn} is no longer in the log`, {
      hint: "It was purged, or lost to damage. Choose another point in history.",
    });
  }
}

export async function readSources(reader: Reader, apply: Logged<"ApplyBegun">): Promise<Sources> {
  const erased = (what: string): SourcesErased => new SourcesErased(what, apply.header.txn);
  const manifest = await readManifest(reader, apply);
  if (!manifest) throw erased("the specification");
  const files = new Map<string, Uint8Array>();
  for (const { path, at } of manifest.files) {
    const salted = await contentAt(reader, at);
    if (!salted) throw erased(`the file ${path}`);
    files.set(path, new Uint8Array(contentOf(salted)));
  }
  const { inherits, tags, switches, variables, env, marked, inputs, providers } = manifest.inputs;
  const withheld = withheldIn(manifest.inputs);
  const kept =
    manifest.inputs.kept &&
    (parsePayload(await contentAt(reader, manifest.inputs.kept)) as Pairs<InputId, string> | undefined);
  return {
    files,
    ...(inherits && { inherits }),
    tags: new Map(tags),
    ...(switches && { switches }),
    variables: new Map(variables),
    env: new Map(env),
    ...(withheld.length > 0 && { withheld: new Map(withheld) }),
    ...(marked && { marked }),
    ...(kept && { kept: new Map(kept) }),
    inputs: new Map(inputs.map(([address, value]) => [address, decodeValue(value)])),
    providers: new Map(providers),
  };
}

export function haveSameFiles(
  { files: a }: Pick<Sources, "files">,
  { files: b }: Pick<Sources, "files">,
): boolean {
  return (
    a.size === b.size &&
    [...a].every(([name, content]) => {
      const other = b.get(name);
      return other !== undefined && Buffer.compare(content, other) === 0;
    })
  );
}
