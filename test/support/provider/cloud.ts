// The test provider's "cloud": a directory, shared by the provider and the test that watches it.
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";

export type Fault =
  /** Plans another `value` than the configured one, and applies that. */
  | "plan-alters"
  /** Plans another `revision` each time that it is asked. */
  | "plan-wavers"
  | "plan-crashes"
  /** Stores and returns another `value` than the planned one. */
  | "apply-alters"
  /** Makes the object, and returns it with `revision` unknown. */
  | "apply-unknown"
  /** Makes the object, and returns it with its write-only `password`. */
  | "apply-leaks"
  /** Does nothing, and returns neither an object nor an error. */
  | "apply-nothing"
  /** Does nothing, and returns an error. */
  | "apply-fails"
  /** Makes the object, and returns it with an error. */
  | "apply-fails-half-way"
  /** Makes the object, waits for Stop, and returns the object with an error. */
  | "apply-hangs"
  /** Waits until the fault is lifted, then behaves. Ignores Stop. */
  | "apply-waits"
  /** Makes the object, then panics. */
  | "apply-crashes"
  | "read-fails"
  | "delete-fails";

export class Cloud {
  readonly directory: string;

  constructor(directory: string) {
    this.directory = directory;
    for (const part of ["objects", "faults"]) mkdirSync(join(directory, part), { recursive: true });
  }

  /** The attributes of all that exists, in the order of their ids. An id is the name and a random suffix. */
  objects(): Record<string, unknown>[] {
    const ids = readdirSync(join(this.directory, "objects")).map(decodeURIComponent).sort();
    return ids.map((id) => JSON.parse(this.get(id) ?? "null")).filter(Boolean);
  }

  /** One object's JSON. */
  get(id: string): string | undefined {
    return this.#read(this.#object(id));
  }

  put(id: string, json: string): void {
    const draft = join(this.directory, `draft-${process.pid}`);
    writeFileSync(draft, json);
    renameSync(draft, this.#object(id));
  }

  /** Drift. */
  edit(id: string, changes: Record<string, unknown>): void {
    this.put(id, JSON.stringify({ ...JSON.parse(readFileSync(this.#object(id), "utf8")), ...changes }));
  }

  remove(id: string): void {
    rmSync(this.#object(id), { force: true });
  }

  /** From now on, for the objects with this `name`. Undefined lifts the fault. */
  misbehave(name: string, fault: Fault | undefined): void {
    writeFileSync(this.#fault(name), fault ?? "");
  }

  /** From now on, a provider must be configured with this token. */
  requireToken(token: string): void {
    writeFileSync(join(this.directory, "token"), token);
  }

  accepts(token: unknown): boolean {
    return (this.#read(join(this.directory, "token")) ?? token) === token;
  }

  faultOf(name: string): Fault | undefined {
    return (this.#read(this.#fault(name)) || undefined) as Fault | undefined;
  }

  /** What the provider has begun, in order: `configure`, or `plan|create|update|read|delete|open|renew|close NAME`. */
  calls(): string[] {
    return (this.#read(join(this.directory, "calls")) ?? "").split("\n").filter(Boolean);
  }

  note(call: string): void {
    appendFileSync(join(this.directory, "calls"), `${call}\n`);
  }

  #object(id: string): string {
    return join(this.directory, "objects", encodeURIComponent(id));
  }

  #fault(name: string): string {
    return join(this.directory, "faults", encodeURIComponent(name));
  }

  #read(file: string): string | undefined {
    return existsSync(file) ? readFileSync(file, "utf8") : undefined;
  }
}
