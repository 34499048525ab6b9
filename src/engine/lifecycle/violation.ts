import type { Path } from "../../model/path.ts";

/** One place where a provider's answer breaks the rules of the lifecycle. */
export interface Violation {
  readonly path: Path;
  /** Finishes a sentence that begins with the path. It holds no value, since any could be a secret. */
  readonly message: string;
}
