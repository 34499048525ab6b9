/** Orders by code unit, so that no locale changes what is stored or printed. */
export function byText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** `1 record`, `2 records`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** Controls other than tab and newline, and the characters that reorder text on screen. */
export const ACTIVE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** One word for a POSIX shell or fish, that means the same after it has been made safe to show. */
export function shellWord(text: string): string {
  if (/^(?![~=])[\w@%+=:,./~-]+$/.test(text)) return text;
  // Within quotes fish takes a backslash for an escape.
  const quoted = text.replace(/['\\]/g, "'\\$&'");
  return `'${quoted.replace(ACTIVE, (control) => `'"$(printf '${octal(control)}')"'`)}'`;
}

function octal(text: string): string {
  return Array.from(new TextEncoder().encode(text), (byte) => `\\${byte.toString(8)}`).join("");
}
