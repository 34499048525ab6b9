const escapes = new Map(
  Object.entries({
    "\x07": "a",
    "\b": "b",
    "\f": "f",
    "\n": "n",
    "\r": "r",
    "\t": "t",
    "\v": "v",
    "\\": "\\",
  }),
);

/** Backslashes, and all that a terminal or an editor would not show for what it is. */
const unprintable = /[\\\p{C}\p{Zl}\p{Zp}]/gu;

function escapeCharacter(character: string): string {
  const short = escapes.get(character);
  if (short !== undefined) return `\\${short}`;
  const code = character.codePointAt(0) ?? 0;
  if (code >= 0xd800 && code <= 0xdfff) return "\uFFFD";
  return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
}

function hex(code: number, width: number): string {
  return code.toString(16).padStart(width, "0");
}

/** A string as a one-line CUE literal. */
export function quote(value: string): string {
  return `"${value.replace(unprintable, escapeCharacter).replaceAll('"', '\\"')}"`;
}

/** Bytes as a one-line CUE literal, with whatever is valid UTF-8 shown as text. */
export function quoteBytes(value: Uint8Array): string {
  const buffer = Buffer.from(value);
  let body = "";
  for (let at = 0; at < buffer.length;) {
    const lead = buffer.readUInt8(at);
    const sequence = buffer.subarray(at, at + Math.max(1, Math.clz32(~lead << 24)));
    const character = sequence.toString();
    const valid = Buffer.from(character).equals(sequence) && (lead >= 0x20 || escapes.has(character));
    body += valid ? character.replace(unprintable, escapeCharacter) : `\\x${hex(lead, 2)}`;
    at += valid ? sequence.length : 1;
  }
  return `'${body.replaceAll("'", "\\'")}'`;
}

export function isIdentifier(name: string): boolean {
  return /^(?:_?#|(?:_?#)?[\p{L}_$][\p{L}\p{Nd}_$]*)$/u.test(name);
}

/** A regular field's name as a label: bare unless that would make it hidden, a definition or malformed. */
export function quoteLabel(name: string): string {
  return /^[\p{L}$][\p{L}\p{Nd}_$]*$/u.test(name) ? name : quote(name);
}
