import type { MarkedValue, Path } from "../../model/path.ts";
import type { Block } from "../../model/schema.ts";
import {
  digestTest,
  placesQuoting,
  scalarText,
  Scrubber,
  sensitiveTexts,
  SHORTEST_HINT,
  SHORTEST_SECRET,
} from "../../model/secrets.ts";
import { entriesOf, isObject, type ObjectValue, type Value } from "../../model/value.ts";
import type { NodeConfiguration } from "../../spec/specification.ts";
import { sensitivePaths, withoutPaths, writeOnlyPaths } from "../lifecycle/attributes.ts";

/** A configuration, or an older value of the same object. */
export type Origin = MarkedValue &
  Partial<Pick<NodeConfiguration, "ephemeral" | "secretParts" | "knownSecrets" | "isUpstreamDigest">>;

/** The sensitive strings that a run has sent to providers, which may quote them back. */
export class Secrets {
  readonly #sent = new Scrubber();
  readonly #given = new Scrubber();
  /** Tags and variables. One may be sent within a longer text, and be quoted back alone. */
  inputs: () => readonly string[] = () => [];

  remember(sent: Origin): void {
    for (const text of [...sensitiveTexts(sent), ...(sent.secretParts ?? [])]) this.#sent.add(text);
  }

  /** A record from before an input was marked holds it with no mark. */
  holdsInput(text: string): boolean {
    for (const input of this.inputs()) this.#given.add(input);
    return this.#given.holdsSecret(text);
  }

  mask(message: string): string {
    for (const text of this.inputs()) this.#sent.add(text);
    return this.#sent.mask(message);
  }
}

/** All the places of a configuration that are secret, for where they come from or by its schema. */
export function secretPaths(block: Block, { value, sensitive, ephemeral = [] }: Origin): Path[] {
  const bySchema = isObject(value) ? [...sensitivePaths(block, value), ...writeOnlyPaths(block, value)] : [];
  return [...sensitive, ...ephemeral, ...bySchema];
}

/** The places in `result` that repeat a secret or its digest, such as an id made from it. It comes with its schema's marks. */
export function echoes(block: Block, origin: Origin, result: MarkedValue<ObjectValue>): Path[] {
  const hasSecrets =
    origin.sensitive.length + result.sensitive.length + (origin.secretParts?.length ?? 0) > 0 ||
    (isObject(origin.value) && writeOnlyPaths(block, origin.value).length > 0);
  if (!hasSecrets) return [];
  const whole = secretTexts(origin);
  const parts = secretPartsOf(origin);
  const others = [...parts, ...secretTexts(result).filter((text) => text.length >= SHORTEST_HINT)];

  const holdsDigest = digestTest(() => everySecret(block, origin, result));
  let open: readonly string[] | undefined;
  // What the origin also says openly, as in a name, explains the result as well as the secret does.
  const isTelling = (shared: string): boolean =>
    !(open ??= givenOpenly(block, origin)).some((text) => text.includes(shared));
  const isEcho = (text: string): boolean =>
    whole.some((secret) => text.includes(secret)) ||
    others.some((secret) => text.includes(secret) && isTelling(secret)) ||
    (text.length >= SHORTEST_HINT && parts.some((secret) => secret.includes(text)) && isTelling(text)) ||
    holdsDigest(text);
  const unmarked = withoutPaths(result.value, [...origin.sensitive, ...result.sensitive]);
  return [...scalarsIn(unmarked, [])].filter(({ text }) => isEcho(text)).map(({ path }) => path);
}

/** The places in a data source's `result` that hold a secret which it was not sent, as when it reads a file back. */
export function secretsReadBack(block: Block, origin: Origin, result: MarkedValue<ObjectValue>): Path[] {
  if (!origin.knownSecrets?.length) return [];
  const open = givenOpenly(block, origin);
  const secrets = new Scrubber(
    origin.knownSecrets.filter((secret) => !open.some((text) => text.includes(secret))),
  );
  // An empty path stands for an attribute's name, which is no secret.
  return placesQuoting(result, (text) => secrets.holdsSecret(text)).filter((path) => path.length > 0);
}

/** The attributes of `result` that hash another node's secret, as the etag of an uploaded file does. */
export function upstreamDigests({ isUpstreamDigest }: Origin, result: ObjectValue): Path[] {
  if (!isUpstreamDigest) return [];
  return [...result].flatMap(([name, value]) =>
    typeof value === "string" && isUpstreamDigest(value) ? [[name]] : [],
  );
}

/** No digest matches by chance, so even the shortest secrets count, and those that are write-only. */
function everySecret(block: Block, origin: Origin, result: MarkedValue): string[] {
  const sent = sensitiveTexts({ value: origin.value, sensitive: secretPaths(block, origin) });
  return [...sent, ...(origin.secretParts ?? []), ...sensitiveTexts(result)];
}

function givenOpenly(block: Block, origin: Origin): string[] {
  const open = isObject(origin.value) ? withoutPaths(origin.value, secretPaths(block, origin)) : null;
  return [...scalarsIn(open, [])].map(({ text }) => text);
}

function secretPartsOf({ secretParts = [] }: Origin): readonly string[] {
  return secretParts.filter((text) => text.length >= SHORTEST_SECRET);
}

export function secretTexts(marked: MarkedValue): string[] {
  return sensitiveTexts(marked).filter((text) => text.length >= SHORTEST_SECRET);
}

function* scalarsIn(value: Value, path: Path): Generator<{ text: string; path: Path }> {
  const text = scalarText(value);
  if (text !== undefined) yield { text, path };
  for (const [step, member] of entriesOf(value)) yield* scalarsIn(member, [...path, step]);
}
