// What a machine remembers, under PRAVO_HOME, about the states that a root has used.
import { createHash } from "node:crypto";
import { readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf, makePrivateDirectory, parseFields, writeFile } from "../log/files.ts";
import { isCount, isFlag, isText, listOf, oneOf, optional, withFields, type Check } from "../log/shape.ts";
import type { StateLocation } from "../spec/specification.ts";
import type { RootOptions } from "./options.ts";

/** Enough for a root's environments, without a note of every preview that was ever destroyed. */
const MOST_WITHOUT_RECORDS = 10;

/** A history, and an event that it has reached. */
export interface Reached {
  readonly lineage: string;
  readonly seq: number;
}

/** The values of the inputs that chose a state, such as `tag:tier`. Null stands for one that was not given. */
export type Choice = Readonly<Record<string, string | null>>;

/** A state that the root has used. */
export interface Use {
  /** Without credentials. */
  readonly location: StateLocation;
  readonly hadKeys: boolean;
  /** Absent if the working files did not choose it, as with `--state`. */
  readonly choice?: Choice;
  /** A digest of the root's files. */
  readonly text?: string;
  /** Present if it had records when it was last used. */
  readonly held?: Reached;
  /** The states that were given up for this one. */
  readonly replaces?: readonly string[];
}

/** A note that cannot be read or written, or has another shape, counts as absent. */
export class StateNotes {
  readonly #file: string;
  readonly #log: RootOptions["log"];

  constructor(home: string, root: string, log: RootOptions["log"]) {
    const name = createHash("sha256").update(root).digest("hex").slice(0, 32);
    this.#file = join(home, "roots", `${name}.states`);
    this.#log = log;
  }

  /** The most recent last. */
  uses(): Use[] {
    const uses: unknown = parseFields(this.#read());
    return Array.isArray(uses) ? uses.filter(isUse) : [];
  }

  /** The directories of the local states with records that the root's own files chose. */
  localStates(): string[] {
    return this.uses().flatMap(({ location, choice, held }) =>
      location.backend === "local" && choice && held ? location.path : [],
    );
  }

  noteUses(uses: readonly Use[]): void {
    const outdated = uses.filter(({ held }) => !held).slice(0, -MOST_WITHOUT_RECORDS);
    this.#write(JSON.stringify(uses.filter((use) => !outdated.includes(use))));
  }

  #read(): string {
    try {
      return readFileSync(this.#file, "utf8");
    } catch {
      return "";
    }
  }

  #write(text: string): void {
    if (this.#read() === text) return;
    const file = this.#file;
    try {
      makePrivateDirectory(dirname(file));
      writeFile(`${file}~${process.pid}`, text);
      renameSync(`${file}~${process.pid}`, file);
    } catch (error) {
      if (codeOf(error) === undefined) throw error;
      // A read-only home must not stop an apply.
      this.#log?.(`could not note the state's location in ${file}`);
    }
  }
}

function isLocation(value: unknown): value is StateLocation {
  const texts = ["region", "endpoint", "profile", "accessKey", "secretKey", "kmsKeyId"];
  const access = Object.fromEntries(texts.map((name) => [name, optional(isText)]));
  return (
    withFields({ backend: oneOf("local"), path: isText })(value) ||
    withFields({ backend: oneOf("s3"), bucket: isText, prefix: isText, pathStyle: isFlag, ...access })(value)
  );
}

const isChoice: Check = (value) =>
  typeof value === "object" &&
  value !== null &&
  Object.values(value).every((each) => each === null || isText(each));

function isUse(value: unknown): value is Use {
  return withFields({
    location: isLocation,
    hadKeys: isFlag,
    choice: optional(isChoice),
    text: optional(isText),
    held: optional(withFields({ lineage: isText, seq: isCount })),
    replaces: optional(listOf(isText)),
  })(value);
}
