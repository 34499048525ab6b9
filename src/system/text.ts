// Turns the bytes of a user's file into text.
import { isUtf8 } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** UTF-8, or UTF-16 where a byte order mark says so. The mark is dropped, and a bad byte becomes U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** Where in the decoded `text` a bad byte was replaced, so that a caller can refuse what it would misread. */
export function undecodableAt(bytes: Uint8Array, text: string): number | undefined {
  const offset = text.indexOf("\uFFFD");
  return offset < 0 || isUtf8(bytes) ? undefined : offset;
}
