// The secrets that a longer text was put together from. A provider may give one of them back alone.
import type { Mark } from "../../cue/host.ts";
import { remembered } from "../../model/memo.ts";
import type { MarkedValue } from "../../model/path.ts";
import { digestTest, SHORTEST_HINT } from "../../model/secrets.ts";
import { secretsOf } from "../datum.ts";
import type { Declaration, Declarations } from "../graph/declarations.ts";
import { provenanceOf, type PlaceMark } from "../marks.ts";
import type { Slots } from "../slots.ts";

export class SecretParts {
  readonly #slots: Slots;
  readonly #declarations: Declarations;
  /** Many nodes may read one text that was made from many. */
  readonly #found = new WeakMap<ReadonlySet<Mark>, Map<string, readonly string[]>>();

  constructor(slots: Slots, declarations: Declarations) {
    this.#slots = slots;
    this.#declarations = declarations;
  }

  /** Those of the variables and nodes behind `marks` that stand in `text` as they are. */
  of(text: string, marks: ReadonlySet<Mark>): readonly string[] {
    const found = remembered(this.#found, marks, () => new Map<string, readonly string[]>());
    return remembered(found, text, () => {
      const { inputs, places } = provenanceOf(marks);
      const standsIn = (secret: string): boolean => text.includes(secret);
      const ofNodes = this.#declarationsAt(places).flatMap((each) => secretsHeld(each).filter(standsIn));
      const ofVariables = inputs.flatMap((input) => this.#slots.secretOf(input) ?? []);
      return [...ofVariables.filter(standsIn), ...ofNodes];
    });
  }

  /** The secrets of the nodes at `places`, and the secret variables that are too long to turn up by chance. */
  knownTo(places: readonly PlaceMark[]): string[] {
    const ofVariables = this.#slots.secretTexts().filter(({ length }) => length >= SHORTEST_HINT);
    return [...ofVariables, ...this.#declarationsAt(places).flatMap(secretsHeld)];
  }

  /** For the digests of the secrets that the nodes at `places` hold. Undefined if they hold none. */
  digestTestOf(places: readonly PlaceMark[]): ((text: string) => boolean) | undefined {
    const secret = places.filter(({ cursor }) => this.#declarations.at(cursor)?.supplied?.sensitive.length);
    if (secret.length === 0) return undefined;
    const tests = this.#declarationsAt(secret)
      .map(secretsHeld)
      .map((secrets) => remembered(digestTests, secrets, () => digestTest(() => secrets)));
    return (text) => tests.some((holdsDigest) => holdsDigest(text));
  }

  #declarationsAt(places: readonly PlaceMark[]): Declaration[] {
    return places.flatMap(({ cursor }) => this.#declarations.at(cursor) ?? []);
  }
}

/** Many nodes may read one that holds many secrets. */
const held = new WeakMap<MarkedValue, readonly string[]>();
const digestTests = new WeakMap<readonly string[], (text: string) => boolean>();

/** The secret strings in the value that a node has been supplied with. */
export function secretsHeld({ node, supplied }: Declaration): readonly string[] {
  if (!supplied) return [];
  return remembered(held, supplied, () => [
    ...new Set(secretsOf(node.mode === "ephemeral" ? { ...supplied, sensitive: [[]] } : supplied)),
  ]);
}
