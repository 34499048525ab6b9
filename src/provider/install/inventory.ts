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
interface Receipt extends LocalPackage {
  readonly stamp: string;
}

export function hasHash({ contents, archive }: PackageHashes, hash: string): boolean {
  return hash === contents || hash === archive;
}

function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** Changes with any write to a package, even one that puts the modification time back. */
function stampOf(directory: string): string {
  const lines = filesBelow(directory).map((name) => {
    const { ino, size, mtimeNs, ctimeNs } = statSync(join(directory, name), { bigint: true });
    return `${ino} ${size} ${mtimeNs} ${ctimeNs} ${name}`;
  });
  return shortHash(lines.join("\n"));
}

function parseReceipt(text: string): Receipt[] {
  const json = parseOrUndefined(text);
  const [directory, stamp, contents] = ["directory", "stamp", "contents"].map((key) => textAt(json, key));
  return directory && stamp && contents
    ? [{ directory, stamp, contents, archive: textAt(json, "archive") }]
    : [];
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
      if (found && hasHash(found, hash)) return found;
    }
    return undefined;
  }

  /** Gives nothing for a package that is gone, or that pravo installed and something has altered since. */
  async inspect(directory: string): Promise<LocalPackage | undefined> {
    if (executableIn(directory, this.#release.source) === undefined) return undefined;
    const receipts = this.#readReceipts();
    const last = receipts.find((receipt) => receipt.directory === directory);
    const stamp = stampOf(directory);
    const contents = last?.stamp === stamp ? last.contents : await hashContents(directory);
    if (last && last.contents !== contents && directory.startsWith(this.#store + sep)) return undefined;
    const archive = [last, ...receipts].find((seen) => seen?.contents === contents && seen.archive)?.archive;
    if (last?.stamp !== stamp) {
      // A home that cannot be written costs only the hashing.
      await this.#writeReceipt({ directory, stamp, contents, archive }).catch(() => undefined);
    }
    return { directory, contents, archive };
  }

  /** Moves a checked package from a scratch directory into the home, whole or not at all. */
  async admit(staged: string, hashes: PackageHashes): Promise<LocalPackage> {
    const { source, version, platform } = this.#release;
    const usual = join(this.#store, source, version, platform);
    const occupant = await this.inspect(usual);
    // Another root may have locked another build of this version.
    const taken = occupant !== undefined && occupant.contents !== hashes.contents;
    const directory = taken ? `${usual}.${shortHash(hashes.contents)}` : usual;
    await mkdir(dirname(directory), { recursive: true });
    while (!(await moveUnlessOccupied(staged, directory))) {
      if ((await hashContents(directory)) === hashes.contents) break;
      await withScratch(this.#options.home, async (scratch) => {
        if (statOf(directory)) await rename(directory, join(scratch, "altered"));
      });
    }
    const admitted = { directory, contents: hashes.contents, archive: hashes.archive };
    await this.#writeReceipt({ ...admitted, stamp: stampOf(directory) });
    return admitted;
  }

  #readReceipts(): Receipt[] {
    return namesIn(this.#receipts)
      .filter((name) => name.endsWith(".json"))
      .flatMap((name) => parseReceipt(readFileSync(join(this.#receipts, name), "utf8")));
  }

  #writeReceipt(receipt: Receipt): Promise<void> {
    return replaceText(join(this.#receipts, `${shortHash(receipt.directory)}.json`), JSON.stringify(receipt));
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
