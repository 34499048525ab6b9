/** CUE counts, indexes and orders strings by their UTF-8 bytes or code points, never by UTF-16 units. */

export function bufferOf(value: string | Uint8Array): Buffer {
  return typeof value === "string"
    ? Buffer.from(value)
    : Buffer.from(value.buffer, value.byteOffset, value.byteLength);
}

export function textOf(value: string | Uint8Array): string {
  return typeof value === "string" ? value : bufferOf(value).toString();
}

export function runesOf(text: string): string[] {
  return Array.from(text);
}

export function codeOf(rune: string): number {
  return rune.codePointAt(0) ?? 0;
}

export function compareStrings(left: string, right: string): number {
  return Buffer.compare(Buffer.from(left), Buffer.from(right));
}

export function hexDigits(code: number, width: number): string {
  return code.toString(16).padStart(width, "0");
}

/** The replacement character stands for a code that is no character's. */
export function runeOf(code: number): string {
  const valid = code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return String.fromCodePoint(valid ? code : 0xfffd);
}
