// Finds the project's files that a configuration names. Providers read and write them, so they are inputs too.
import { existsSync, readdirSync } from "node:fs";
import { dirname, isAbsolute, join, resolve, sep } from "node:path";
import { ExactNumber } from "../../model/number.ts";
import type { Path } from "../../model/path.ts";
import { entriesOf, type ObjectValue, type Value } from "../../model/value.ts";
import type { FileDigests } from "../../state/record.ts";
import type { Run } from "../run.ts";
import { contentAt, INCOMPARABLE, type Content } from "./content.ts";

const LONGEST_NAME = 1024;
const SEPARATOR = /[/\\]/;
const ONLY_DOTS = /^[./\\]+$/;
const PATH_ATTRIBUTE = /dir|path|file|folder|source|src|context|chart/i;

/** A text of a configuration that may be the name of a file or directory. */
export interface Name {
  readonly text: string;
  readonly path: Path;
  /** Its place in a record's digests. It quotes no key of a map, which may be secret. */
  readonly key: string;
}

export function isPathAttribute(name: string): boolean {
  return PATH_ATTRIBUTE.test(name);
}

/** Whether a name is written as a path, or stands where one is expected. A directory may be a service's namesake. */
export function looksLikePath({ text, path }: Name): boolean {
  return (text.includes("/") && !ONLY_DOTS.test(text)) || path.some((step) => isPathAttribute(String(step)));
}

export function namesIn(
  configuration: ObjectValue,
  isWanted: (text: string) => boolean = () => true,
): Name[] {
  const names: Name[] = [];
  const path: (string | number)[] = [];
  let ordinal = 0;
  const visit = (value: Value, step: string | number): void => {
    if (typeof value === "string") {
      ordinal++;
      if (value === "" || value.length > LONGEST_NAME || !isWanted(value)) return;
      const key = path.length > 0 ? `${path[0]}/${ordinal}` : `${step}`;
      names.push({ text: value, path: [...path, step], key });
    } else if (value !== null && !(value instanceof ExactNumber)) {
      path.push(step);
      for (const [inner, member] of entriesOf(value)) visit(member, inner);
      path.pop();
    }
  };
  configuration.forEach((value, attribute) => {
    ordinal = 0;
    visit(value, attribute);
  });
  return names;
}

/** The project's files as one plan or one round of an apply sees them. Each is hashed once until it is touched. */
export class ProjectFiles {
  readonly #run: Run;
  /** Null where there is nothing. */
  readonly #contents = new Map<string, Content | null>();
  /** The root's entries in lower case, which rule out most texts with no call to the system. */
  #entries: Set<string> | undefined;
  #top: string | undefined;

  constructor(run: Run) {
    this.#run = run;
  }

  /** The names in a configuration at which something exists. */
  found(configuration: ObjectValue): (Name & Content)[] {
    const found: (Name & Content)[] = [];
    for (const name of namesIn(configuration, (text) => this.#mayExist(text))) {
      // A lone dot is more often a separator than a directory.
      if (ONLY_DOTS.test(name.text) && !looksLikePath(name)) continue;
      const path = resolve(this.#run.directory, name.text);
      if (!this.#contents.has(path)) this.#contents.set(path, this.#contentAt(path) ?? null);
      const content = this.#contents.get(path);
      if (content)
        found.push({
          text: name.text,
          path: name.path,
          key: name.key,
          digest: content.digest,
          isDirectory: content.isDirectory,
        });
    }
    return found;
  }

  /** As a record keeps them. */
  digests(configuration: ObjectValue): FileDigests | undefined {
    let digests: Record<string, string> | undefined;
    for (const { key, digest } of this.found(configuration))
      (digests ??= {})[key] = digest === INCOMPARABLE ? digest : this.#run.hash(digest);
    return digests;
  }

  /** The digests after a call to a provider, which may have written to what the configuration names. */
  digestsAfterCall(configuration: ObjectValue): FileDigests | undefined {
    for (const { text } of namesIn(configuration, (each) => !each.includes("\n"))) {
      this.#entries?.add(firstSegment(text));
      let path = resolve(this.#run.directory, text);
      // Many resources may name one large directory, and few of them write to it.
      if (!this.#contents.get(path)?.isDirectory) this.#contents.delete(path);
      while (path !== (path = dirname(path))) this.#contents.delete(path);
    }
    return this.digests(configuration);
  }

  /** What is at a name now. */
  read(text: string, mostBytes?: number): Content | undefined {
    return this.#contentAt(resolve(this.#run.directory, text), mostBytes);
  }

  holdsRoot(text: string): boolean {
    return isInside(this.#run.directory, resolve(this.#run.directory, text));
  }

  #contentAt(path: string, mostBytes?: number): Content | undefined {
    const { state } = this.#run.settings;
    return contentAt(path, state.backend === "local" ? state.path : undefined, mostBytes);
  }

  #mayExist(text: string): boolean {
    const { directory } = this.#run;
    if (isAbsolute(text)) return isInside(resolve(text), (this.#top ??= topOf(directory)));
    this.#entries ??= new Set([".", "..", ...readdirSync(directory).map((entry) => entry.toLowerCase())]);
    return this.#entries.has(firstSegment(text));
  }
}

function firstSegment(text: string): string {
  const end = text.search(SEPARATOR);
  return (end < 0 ? text : text.slice(0, end)).toLowerCase();
}

export function isInside(path: string, directory: string): boolean {
  return path === directory || path.startsWith(directory.endsWith(sep) ? directory : directory + sep);
}

/** The repository that holds the root, else its outermost module. */
function topOf(root: string): string {
  let top = root;
  for (let directory = root; directory !== dirname(directory); directory = dirname(directory)) {
    if (existsSync(join(directory, ".git"))) return directory;
    if (existsSync(join(directory, "cue.mod"))) top = directory;
  }
  return top;
}
