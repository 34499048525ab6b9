import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import { cacheDirectories, impliedMirrors, pluginDirectories, type InstallOptions } from "./context.ts";
import { codeOf, filesBelow, namesIn, replaceText, statOf, withScratch } from "./files.ts";
import { parseOrUndefined, textAt } from "./json.ts";
import { executableIn, hashContents, packagesIn } from "./package.ts";
import type { Release } from "./release.ts";

export interface PackageHashes {
  /** `h1:` of the files. */
  readonly contents: string;
  /** `sha256:` of the archive that they came from, if pravo has seen it. */
  readonly archive?: string;
}

export interface LocalPackage extends PackageHashes {
  readonly directory: string;
}

/** What hashing a package gave. It holds for as long as the stamp does, so a binary is hashed once. */
interface Receipt {
  readonly directory: string;
  readonly stamp: string;
  readonly contents: string;
}

const ARCHIVE_HASH = /^sha256:[0-9a-f]{64}$/;

function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** Changes with any write to a package, even one that puts the modification time back. */
function metadataOf(directory: string): string {
  const lines = filesBelow(directory).map((name) => {
    const { ino, size, mtimeNs, ctimeNs } = statSync(join(directory, name), { bigint: true });
    return `${ino} ${size} ${mtimeNs} ${ctimeNs} ${name}`;
  });
  return lines.join("\n");
}

/** It covers the hash too, so a receipt in which that is damaged is not believed. */
function stampOf(metadata: string, contents: string): string {
  return shortHash(`${contents}\n${metadata}`);
}

/** The copies of one release that are on this machine. */
export class Inventory {
  readonly #release: Release;
  readonly #options: InstallOptions;
  readonly #store: string;
  readonly #receipts: string;

  constructor(release: Release, options: InstallOptions) {
    this.#release = release;
    this.#options = options;
    this.#store = resolve(options.home, "providers");
    this.#receipts = join(options.home, "receipts", release.source, release.version, release.platform);
  }

  /** In the order of search. */
  directories(): string[] {
    const options = this.#options;
    const bases = [...pluginDirectories(options), ...cacheDirectories(options), ...impliedMirrors(options)];
    return packagesIn(bases, this.#release);
  }

  /** A copy with this hash, also in a plugin directory that only an earlier run was told of. */
  async find(hash: string): Promise<LocalPackage | undefined> {
    const remembered = this.#readReceipts().map(({ directory }) => directory);
    for (const directory of new Set([...this.directories(), ...remembered])) {
      const found = await this.inspect(directory);
      if (found && [found.contents, ...this.#archivesOf(found.contents)].includes(hash)) return found;
    }
    return undefined;
  }

  /** Gives nothing for a package that is gone, or that pravo installed and something has altered since. */
  async inspect(directory: string): Promise<LocalPackage | undefined> {
    if (executableIn(directory, this.#release.source) === undefined) return undefined;
    const last = this.#readReceipts().find((receipt) => receipt.directory === directory);
    const metadata = metadataOf(directory);
    const isCurrent = last !== undefined && last.stamp === stampOf(metadata, last.contents);
    const contents = isCurrent ? last.contents : await hashContents(directory);
    if (last && last.contents !== contents && directory.startsWith(this.#store + sep)) return undefined;
    if (!isCurrent) {
      // A home that cannot be written costs only the hashing.
      await this.#writeReceipt({ directory, stamp: stampOf(metadata, contents), contents }).catch(
        () => undefined,
      );
    }
    return { directory, contents, archive: this.#archivesOf(contents)[0] };
  }

  /** Moves a checked package from a scratch directory into the home, whole or not at all. */
  async admit({ directory: staged, contents, archive }: LocalPackage): Promise<LocalPackage> {
    const { source, version, platform } = this.#release;
    if (archive !== undefined) await this.#write(archive, { archive, contents });
    const usual = join(this.#store, source, version, platform);
    const occupant = await this.inspect(usual);
    // Another root may have locked another build of this version.
    const taken = occupant !== undefined && occupant.contents !== contents;
    const directory = taken ? `${usual}.${shortHash(contents)}` : usual;
    await mkdir(dirname(directory), { recursive: true });
    while (!(await moveUnlessOccupied(staged, directory))) {
      if ((await hashContents(directory)) === contents) break;
      await withScratch(this.#options.home, async (scratch) => {
        if (statOf(directory)) await rename(directory, join(scratch, "altered"));
      });
    }
    await this.#writeReceipt({ directory, stamp: stampOf(metadataOf(directory), contents), contents });
    return { directory, contents, archive };
  }

  /** The archives that pravo has seen unpack to these files. */
  #archivesOf(contents: string): string[] {
    return this.#readAll()
      .filter((json) => textAt(json, "contents") === contents)
      .flatMap((json) => textAt(json, "archive") ?? [])
      .filter((archive) => ARCHIVE_HASH.test(archive));
  }

  #readReceipts(): Receipt[] {
    return this.#readAll().flatMap((json) => {
      const [directory, stamp, contents] = ["directory", "stamp", "contents"].map((key) => textAt(json, key));
      return directory && stamp && contents && !directory.includes("\0")
        ? [{ directory, stamp, contents }]
        : [];
    });
  }

  #writeReceipt(receipt: Receipt): Promise<void> {
    return this.#write(receipt.directory, receipt);
  }

  /** A receipt that is damaged counts as absent, which costs only the hashing or the download. */
  #readAll(): unknown[] {
    return namesIn(this.#receipts)
      .map((name) => join(this.#receipts, name))
      .filter((path) => path.endsWith(".json") && statOf(path)?.isFile())
      .map((path) => parseOrUndefined(readFileSync(path, "utf8")));
  }

  /** Each subject has a file of its own, so runs that share a home never undo each other's writes. */
  #write(subject: string, facts: Receipt | PackageHashes): Promise<void> {
    return replaceText(join(this.#receipts, `${shortHash(subject)}.json`), JSON.stringify(facts));
  }
}

async function moveUnlessOccupied(from: string, to: string): Promise<boolean> {
  try {
    await rename(from, to);
    return true;
  } catch (error) {
    const code = codeOf(error);
    if (code === "ENOTEMPTY" || code === "EEXIST" || (code === "EPERM" && statOf(to))) return false;
    throw error;
  }
}
