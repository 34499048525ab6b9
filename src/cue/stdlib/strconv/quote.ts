import { codeOf, hexDigits } from "../utf8.ts";

/** The letter that follows a backslash for the control characters from 7 to 13. */
export function escapeLetter(rune: string): string | undefined {
  return "abtnvfr"[codeOf(rune) - 7];
}

export function isPrintable(rune: string): boolean {
  return /[\p{L}\p{M}\p{N}\p{P}\p{S} ]/u.test(rune);
}

export function isPrintableAscii(rune: string): boolean {
  return /[ -~]/.test(rune);
}

export function isGraphic(rune: string): boolean {
  return isPrintable(rune) || /\p{Zs}/u.test(rune);
}

export interface Quoting {
  readonly delimiter?: string;
  /** Which characters stand for themselves. */
  readonly keeps?: (rune: string) => boolean;
}

/** A Go literal, which is what `strconv` writes and what the library's error messages show. */
export function quote(text: string, { delimiter = '"', keeps = isPrintable }: Quoting = {}): string {
  const body = text.replace(/[^ !#-&(-[\]-~]/gu, (rune) => {
    const letter = rune === delimiter || rune === "\\" ? rune : escapeLetter(rune);
    if (letter !== undefined) return `\\${letter}`;
    if (keeps(rune)) return rune;
    const code = codeOf(rune);
    if (code < 0x80) return `\\x${hexDigits(code, 2)}`;
    return code < 0x10000 ? `\\u${hexDigits(code, 4)}` : `\\U${hexDigits(code, 8)}`;
  });
  return delimiter + body + delimiter;
}
