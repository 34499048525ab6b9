// Tells a provider's credentials from its other settings. Schemas often leave them unmarked, as AWS does
// `secret_key`, since OpenTofu stores no setting.
import type { Path } from "./path.ts";

const CREDENTIAL_WORD =
  /(?:secret|pass(?:word|wd|phrase)|token|credential)s?$|^(?:(?:api)?key|pass|auth|authorization|headers?|cookie|exec|dsn|(?:connection)?string)$/;
/** Such a name says where a credential is, or which one, as in `token_file` and `kms_key_id`. */
const POINTER_WORD = /^(?:files?|paths?|url|endpoint|id|name|type|method|mode)$/;
const QUOTED_CREDENTIAL = /:\/\/[^/\s@]+@|(?:password|pwd|secret|token|key|sig)=/i;

/** Whether the text of the setting at `path` is a credential, by the names that lead to it or by its form. */
export function isCredential(path: Path, text: string): boolean {
  const names = path.filter((step) => typeof step === "string").map(wordsOf);
  if (QUOTED_CREDENTIAL.test(text)) return true;
  if (text === "" || POINTER_WORD.test(names.at(-1)?.at(-1) ?? "")) return false;
  return names.flat().some((word) => CREDENTIAL_WORD.test(word));
}

function wordsOf(name: string): string[] {
  return name.toLowerCase().split(/[^a-z]+/);
}
