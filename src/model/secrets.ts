// Finds secrets in other texts: as they are, escaped, encoded, or as one of their usual digests.
import { hash } from "node:crypto";
import { replaceSensitive } from "./json.ts";
import { remembered } from "./memo.ts";
import { ExactNumber } from "./number.ts";
import { MASK, valueAt, type MarkedValue, type Path } from "./path.ts";
import { entriesOf, unwrap, type Value } from "./value.ts";

/** A shorter text turns up by chance too often to be told from the secret. */
export const SHORTEST_SECRET = 4;
/** The shortest match for a text that need not be secret in itself: a piece of a secret, or whatever a schema hides. */
export const SHORTEST_HINT = 8;
/** The shortest match for a secret in base64 or hex, which stands among other such digits. */
const SHORTEST_ENCODING = 8;

const ALGORITHMS = ["md5", "sha1", "sha256", "sha384", "sha512"];

/** The text of a string or a number. */
export function scalarText(value: Value): string | undefined {
  const plain = unwrap(value);
  return typeof plain === "string" || plain instanceof ExactNumber ? String(plain) : undefined;
}

/** The strings and numbers in a value, without the empty string. */
export function scalarTexts(value: Value): string[] {
  const text = scalarText(value);
  if (text !== undefined) return text === "" ? [] : [text];
  return [...entriesOf(value)].flatMap(([, member]) => scalarTexts(member));
}

export function sensitiveTexts({ value, sensitive }: MarkedValue): string[] {
  return sensitive.flatMap((path) => scalarTexts(valueAt(value, path) ?? null));
}

/** The strings, numbers and keys that are in clear. */
export function openTexts(marked: MarkedValue): string[] {
  return Array.from(openPlaces(marked), ({ text }) => text);
}

/** The places in clear that hold a secret, and those that hold a digest of what stands in such a place. */
export function placesQuoting(marked: MarkedValue, holdsSecret: (text: string) => boolean): Path[] {
  const places = [...openPlaces(marked)];
  const quoting = new Set(places.filter(({ text }) => holdsSecret(text)));
  const isDigest = digestTest(() => Array.from(quoting, ({ text }) => text));
  return places.filter((place) => quoting.has(place) || isDigest(place.text)).map(({ path }) => path);
}

function openPlaces(marked: MarkedValue): Iterable<{ text: string; path: Path }> {
  // A key cannot be masked alone, so its place is that of its map.
  function* visit(value: Value, path: Path): Generator<{ text: string; path: Path }> {
    const text = scalarText(value);
    if (text !== undefined) yield { text, path };
    for (const [step, member] of entriesOf(value)) {
      if (typeof step === "string") yield { text: step, path };
      yield* visit(member, [...path, step]);
    }
  }
  return visit(
    replaceSensitive(marked, () => null),
    [],
  );
}

/** Tells whether a text holds a digest of one of the secrets. They are hashed only if some text looks as if it may. */
export function digestTest(secrets: () => Iterable<string>): (text: string) => boolean {
  let digests: readonly string[] | undefined;
  return (text) => {
    if (!mayHoldDigest(text)) return false;
    digests ??= [...new Set(secrets())].flatMap((secret) => (secret === "" ? [] : digestsOf(secret)));
    return digests.some((digest) => text.includes(digest));
  };
}

/** The shortest digest, MD5, has 32 digits in hex and 22 in base64. Asking for a capital or padding rules out UUIDs. */
function mayHoldDigest(text: string): boolean {
  return text.length >= 22 && (/[A-Z=]/.test(text) ? /[\w+/-]{22}/ : /[\da-f]{32}/).test(text);
}

/** In hex and base64. A secret that is in base64 itself also has the digests of the bytes that it stands for. */
function digestsOf(secret: string): string[] {
  const decoded = Buffer.from(secret, "base64");
  const contents = decoded.toString("base64") === secret ? [secret, decoded] : [secret];
  return contents.flatMap((content) =>
    ALGORITHMS.flatMap((algorithm) => encodingsOf(hash(algorithm, content, "buffer"))),
  );
}

function encodingsOf(bytes: Buffer): string[] {
  const hex = bytes.toString("hex");
  return [hex, hex.toUpperCase(), bytes.toString("base64").replace(/=+$/, ""), bytes.toString("base64url")];
}

function spellingsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  // Inside a longer text in base64, the whole groups of three bytes are spelled in one of three ways.
  const groups = [0, 1, 2].map((start) =>
    bytes.toString("base64", start, bytes.length - ((bytes.length - start) % 3)),
  );
  const encoded = [...encodingsOf(bytes), ...groups].filter(({ length }) => length >= SHORTEST_ENCODING);
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(bytes.toString()), ...encoded];
}

/** A search costs as much as the text is long, however many secrets there are. */
export class Scrubber {
  readonly #secrets = new Set<string>();
  /** Secrets are spelled and hashed only when a search needs that. */
  readonly #unspelled: string[] = [];
  readonly #unhashed: string[] = [];
  readonly #spellings = new Set<string>();
  /** The lengths of the spellings, by their first characters. */
  readonly #lengths = new Map<string, Set<number>>();

  constructor(secrets: Iterable<string> = []) {
    for (const secret of secrets) this.add(secret);
  }

  add(secret: string): void {
    if (secret === "" || this.#secrets.has(secret)) return;
    this.#secrets.add(secret);
    this.#unhashed.push(secret);
    if (secret.length >= SHORTEST_SECRET) this.#unspelled.push(secret);
  }

  /** The secrets that the texts hold, as they spell them. */
  spellingsIn(texts: readonly string[]): Set<string> {
    return new Set(texts.flatMap((text) => Array.from(this.#find(text), ({ spelling }) => spelling)));
  }

  holdsSecret(text: string): boolean {
    return this.#find(text).next().done !== true;
  }

  /** Secrets that overlap become one mask. */
  mask(text: string): string {
    let [masked, end] = ["", 0];
    for (const { spelling, start } of this.#find(text)) {
      if (start >= end) masked += text.slice(end, start) + MASK;
      end = Math.max(end, start + spelling.length);
    }
    return masked + text.slice(end);
  }

  /** Each spelling of a secret that the text holds, in order of position. */
  *#find(text: string): Generator<{ readonly spelling: string; readonly start: number }> {
    for (const secret of this.#unspelled.splice(0)) this.#index(spellingsOf(secret));
    if (mayHoldDigest(text)) for (const secret of this.#unhashed.splice(0)) this.#index(digestsOf(secret));
    if (this.#spellings.size === 0) return;
    for (let start = 0; start + SHORTEST_SECRET <= text.length; start++) {
      for (const length of this.#lengths.get(text.slice(start, start + SHORTEST_SECRET)) ?? []) {
        const spelling = text.slice(start, start + length);
        if (this.#spellings.has(spelling)) yield { spelling, start };
      }
    }
  }

  #index(spellings: readonly string[]): void {
    for (const spelling of spellings) {
      this.#spellings.add(spelling);
      remembered(this.#lengths, spelling.slice(0, SHORTEST_SECRET), () => new Set()).add(spelling.length);
    }
  }
}
