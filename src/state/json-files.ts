import { existsSync, mkdirSync, readdirSync, renameSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import {
  amendFile,
  DRAFT,
  ifPresent,
  parseFields,
  readIfPresent,
  remove,
  replaceFile,
  writeFile,
  unusedPath,
} from "../log/files.ts";
import { LogError } from "../log/log.ts";
import type { Address } from "../model/address.ts";
import {
  fileNameOf,
  hasChecksum,
  hasOutputsFile,
  outputsText,
  recoveryText,
  resourceFileNameIn,
  resourceText,
  transactionText,
  wasResourceText,
  withChecksum,
} from "./file-texts.ts";
import { OUTPUTS_FILE, RECOVERY_FILE, RESOURCES, TRANSACTIONS } from "./file-texts.ts";
import { confirmedBy } from "./evolve.ts";
import { isEnding } from "./format.ts";
import type { Projection } from "./projection.ts";
import type { Reader } from "./reader.ts";
import { newestFirst, readTransaction, spanOf, type Located, type Past } from "./transactions.ts";

const MARKER_FILE = ".projected";
const TRANSACTION_FILE = /^txn\/\d{8}T\d{6}Z-[0-9a-f]{6}\.json$/;

/** Says which event the files stand at. It is written last, so they may be ahead of it but never behind. */
export interface Marker {
  readonly lineage: string | undefined;
  readonly edition: number;
  readonly seq: number;
  readonly resources: number;
  /** The time that both folders are dated to, in seconds. Deleting a file shows without listing them. */
  readonly stamp: number;
  /** Present while there is no file of outputs, so that one of that name is known to be someone else's. */
  readonly outputs?: false;
}

/** A file's path in the state directory, and how to make its text. Undefined text means no file. */
export type ProjectedFile = readonly [path: string, text: () => string | undefined | Promise<string>];

/** Files say `running` until the log says otherwise, as they must not depend on when they are written. */
function timeless(reader: Reader, projection: Projection): Past {
  return { reader, projection, isRunning: () => true };
}

function resourceFile({ reader, projection }: Past, address: Address): ProjectedFile {
  const record = projection.records.get(address);
  return [
    `${RESOURCES}/${fileNameOf(address)}`,
    () => record && resourceText(projection, record, reader.keys),
  ];
}

function transactionFile(past: Past, located: Located): ProjectedFile {
  const text = async (): Promise<string> =>
    transactionText(await readTransaction(past, located), past.reader.keys);
  return [`${TRANSACTIONS}/${fileNameOf(spanOf(located).id)}`, text];
}

function* singleFiles({ reader, projection }: Past): Generator<ProjectedFile> {
  yield [OUTPUTS_FILE, () => outputsText(projection, reader.keys)];
  yield [RECOVERY_FILE, () => recoveryText(projection, reader.keys)];
}

export async function* allFiles(reader: Reader, projection: Projection): AsyncGenerator<ProjectedFile> {
  const past = timeless(reader, projection);
  yield* singleFiles(past);
  for (const address of projection.records.keys()) yield resourceFile(past, address);
  for await (const located of newestFirst(past)) yield transactionFile(past, located);
}

interface Changes {
  readonly changed: readonly ProjectedFile[];
  /** Those in which only the time of the last read is new. */
  readonly confirmed: readonly ProjectedFile[];
}

/** The files that the events after `seq` may have changed. */
async function changesAfter(seq: number, reader: Reader, projection: Projection): Promise<Changes> {
  const past = timeless(reader, projection);
  const addresses = new Set<Address>();
  const confirmed = new Set<Address>();
  const movedTo = new Set<Address>();
  const transactions: Located[] = [...projection.open.values()].filter(({ last }) => last > seq);
  for await (const page of reader.pages(seq, projection.seq)) {
    for (const { header, entry } of page) {
      if (isEnding(header)) transactions.push({ header, entry });
      if (header.type === "RecordsConfirmed" || header.type === "AllConfirmed")
        for (const { address } of confirmedBy(header, projection)) confirmed.add(address);
      if (header.type === "RecordMoved") movedTo.add(header.to);
      if ("before" in header) addresses.add(header.address);
    }
  }
  if (movedTo.size > 0) {
    for (const address of [...movedTo, ...projection.deposed.keys()]) addresses.add(address);
    for (const { address, dependencies } of projection.records.values()) {
      if (dependencies.some((edge) => movedTo.has(edge))) addresses.add(address);
    }
  }
  const fileOf = (address: Address): ProjectedFile => resourceFile(past, address);
  return {
    changed: [
      ...singleFiles(past),
      ...Array.from(addresses, fileOf),
      ...transactions.map((located) => transactionFile(past, located)),
    ],
    confirmed: [...confirmed].filter((address) => !addresses.has(address)).map(fileOf),
  };
}

/** For a file of someone else's that has the name which a record needs. */
function moveAside(file: string): void {
  renameSync(file, unusedPath(file));
}

/** The JSON projection in a directory. Whoever writes it keeps other processes out. */
export class JsonFiles {
  readonly #directory: string;

  constructor(directory: string) {
    this.#directory = directory;
  }

  marker(): Marker | undefined {
    const text = this.read(MARKER_FILE);
    return text !== undefined && hasChecksum(text) ? (parseFields(text) as Marker | undefined) : undefined;
  }

  pathOf(name: string): string {
    return join(this.#directory, name);
  }

  read(path: string): string | undefined {
    return readIfPresent(this.pathOf(path))?.toString();
  }

  /** The paths of the files that may be of the projection, going by their names. */
  present(): string[] {
    const inside = (folder: string): string[] =>
      (ifPresent(() => readdirSync(this.pathOf(folder), { withFileTypes: true })) ?? [])
        .filter((entry) => !entry.isDirectory() && [".json", DRAFT].some((end) => entry.name.endsWith(end)))
        .map(({ name }) => `${folder}/${name}`);
    const single = [OUTPUTS_FILE, RECOVERY_FILE].flatMap((name) => [name, name + DRAFT]);
    return [...single.filter((path) => this.#has(path)), ...inside(RESOURCES), ...inside(TRANSACTIONS)];
  }

  /** The paths of the files that pravo wrote. */
  list(): string[] {
    return this.present().filter((path) => this.isOwn(path));
  }

  /** A copy of a resource file under another name is its maker's. */
  isOwn(path: string): boolean {
    if (path === OUTPUTS_FILE) return this.marker()?.outputs !== false;
    if (path === RECOVERY_FILE || path.endsWith(DRAFT) || TRANSACTION_FILE.test(path)) return true;
    return path === `${RESOURCES}/${resourceFileNameIn(this.read(path) ?? "")}`;
  }

  isCurrent(edition: number, projection: Projection): boolean {
    const marker = this.#markerOf(edition, projection);
    if (!marker) return false;
    if (marker.seq > projection.seq) {
      throw new LogError(
        "damaged",
        `event ${projection.seq + 1} is missing: the log had reached event ${marker.seq}`,
      );
    }
    const hasOutputs = this.#has(OUTPUTS_FILE) || !hasOutputsFile(projection);
    return (
      marker.seq === projection.seq && hasOutputs && this.#has(RECOVERY_FILE) && this.#isUntouched(marker)
    );
  }

  /** Writes the files that have changed or are missing. */
  async update(edition: number, reader: Reader, projection: Projection): Promise<void> {
    if (this.isCurrent(edition, projection)) return;
    const marker = this.#markerOf(edition, projection);
    // Where there are no files yet, those that have changed since the beginning are all of them.
    if (!marker && this.list().length > 0) return this.rebuild(edition, reader, projection);
    const isUntouched = !marker || this.#isUntouched(marker);
    this.#makeFolders();
    const { changed, confirmed } = await changesAfter(marker?.seq ?? 0, reader, projection);
    // A rename would double the cost of a first apply's files, and one left half written is still due next time.
    for (const file of changed) await this.#write(file, writeFile);
    for (const [path, makeText] of confirmed) amendFile(this.pathOf(path), (await makeText()) ?? "");
    if (!isUntouched) {
      const present = new Set(this.present());
      for await (const file of allFiles(reader, projection))
        if (!present.has(file[0])) await this.#write(file);
    }
    this.#mark(edition, projection);
  }

  /** Writes every file that differs, and removes those that do not belong. */
  async rebuild(edition: number, reader: Reader, projection: Projection): Promise<void> {
    this.#makeFolders();
    const extra = new Set(this.present());
    for await (const file of allFiles(reader, projection)) {
      extra.delete(file[0]);
      await this.#write(file);
    }
    for (const path of extra) if (this.isOwn(path)) remove(this.pathOf(path));
    this.#mark(edition, projection);
  }

  async #write([path, makeText]: ProjectedFile, create = replaceFile): Promise<void> {
    const text = await makeText();
    const file = this.pathOf(path);
    const former = existsSync(file) ? this.read(path) : undefined;
    if (former === text) return;
    const isForeign =
      former !== undefined && !(path.startsWith(RESOURCES) ? wasResourceText(former) : this.isOwn(path));
    if (text === undefined) return isForeign ? undefined : remove(file);
    if (isForeign) moveAside(file);
    (former === undefined ? create : replaceFile)(file, text);
  }

  /** Undefined unless the files were made from this log. */
  #markerOf(edition: number, { lineage }: Projection): Marker | undefined {
    const marker = this.marker();
    return marker?.edition === edition && marker.lineage === lineage ? marker : undefined;
  }

  #mark(edition: number, projection: Projection): void {
    const { seq, marks } = projection;
    const stamp = Math.floor(Date.parse(marks.time ?? "") / 2000) * 2 - 2 || 0;
    for (const folder of [RESOURCES, TRANSACTIONS]) utimesSync(this.pathOf(folder), stamp, stamp);
    const marker = {
      lineage: marks.lineage,
      edition,
      seq,
      resources: marks.recordCount,
      stamp,
      ...(hasOutputsFile(projection) ? {} : { outputs: false }),
    } satisfies Marker;
    replaceFile(this.pathOf(MARKER_FILE), withChecksum(marker));
  }

  #isUntouched({ stamp }: Marker): boolean {
    return [RESOURCES, TRANSACTIONS].every(
      (folder) => statSync(this.pathOf(folder), { throwIfNoEntry: false })?.mtimeMs === stamp * 1000,
    );
  }

  #makeFolders(): void {
    for (const folder of [RESOURCES, TRANSACTIONS])
      mkdirSync(this.pathOf(folder), { recursive: true, mode: 0o700 });
  }

  #has(path: string): boolean {
    return existsSync(this.pathOf(path));
  }
}
