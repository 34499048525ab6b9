import { valueAt, type MarkedValue, type Path } from "../../model/path.ts";
import { entriesOf, unwrap, type Value } from "../../model/value.ts";

/** A shorter text turns up by chance too often to be told from an echo of the secret. */
const SHORTEST = 4;

/** The sensitive strings that a run has sent to providers, which may quote them back. */
export class Secrets {
  readonly #texts = new Set<string>();
  /** Tags and variables. One may be sent within a longer text, and be quoted back alone. */
  inputs: () => readonly string[] = () => [];

  remember(marked: MarkedValue): void {
    for (const text of secretTexts(marked)) this.#texts.add(text);
  }

  mask(message: string): string {
    const inputs = this.inputs().filter((text) => text.length >= SHORTEST);
    const quoted = [...this.#texts, ...inputs].flatMap((text) => [text, JSON.stringify(text).slice(1, -1)]);
    return quoted
      .filter((text) => message.includes(text))
      .sort((a, b) => b.length - a.length)
      .reduce((masked, text) => masked.replaceAll(text, "(sensitive)"), message);
  }
}

/** The places in `result` that repeat a secret of `configuration`, such as an id made from it. */
export function echoes(configuration: MarkedValue, result: Value): Path[] {
  const secrets = secretTexts(configuration);
  if (secrets.length === 0) return [];
  return [...stringsIn(result, [])]
    .filter(({ text }) => secrets.some((secret) => text.includes(secret)))
    .map(({ path }) => path);
}

export function secretTexts({ value, sensitive }: MarkedValue): string[] {
  if (sensitive.length === 0) return [];
  return sensitive
    .flatMap((path) => [...stringsIn(valueAt(value, path) ?? null, path)])
    .map(({ text }) => text)
    .filter((text) => text.length >= SHORTEST);
}

function* stringsIn(value: Value, path: Path): Generator<{ text: string; path: Path }> {
  const plain = unwrap(value);
  if (typeof plain === "string") yield { text: plain, path };
  for (const [step, member] of entriesOf(plain)) yield* stringsIn(member, [...path, step]);
}
