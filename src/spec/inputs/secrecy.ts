// Whether a tag or variable is a secret. It is taken for one unless the evaluation shows otherwise.
import type { Cursor } from "../../cue/host.ts";
import type { Input } from "../../model/sources.ts";
import { addressAt, type InputMark } from "../marks.ts";
import type { Bodies, Exposure, Flow, Flows } from "./flows.ts";
import type { Given } from "./given.ts";

export interface Hidden {
  readonly marks: readonly InputMark[];
  readonly texts: readonly string[];
}

export interface Judged extends Input, Pick<Given, "marks" | "isPlain"> {
  /** An error or `eval` may quote it: it is no secret, or is on its way into a value that is in clear. */
  readonly isQuotable: boolean;
}

/** What the flows of one input add up to. */
class Evidence {
  readonly given: Given;
  isShown = false;
  readonly #exposures = new Set<Exposure>();
  readonly #bodies = new Set<Cursor>();
  #reachesUnknown = false;
  #isBoundForClear = false;

  constructor(given: Given) {
    this.given = given;
  }

  add({ body, exposure, value }: Flow): void {
    const { text, declared } = this.given;
    this.#exposures.add(exposure);
    this.#bodies.add(body);
    this.#reachesUnknown ||= value === "unknown";
    if (exposure !== "clear") return;
    if (typeof value === "string") this.#isBoundForClear = true;
    else this.isShown ||= !declared && standsIn(value.text, text);
  }

  get secret(): "ephemeral" | "sensitive" | undefined {
    return (["ephemeral", "sensitive"] as const).find(
      (each) => each === this.given.declared || this.#exposures.has(each),
    );
  }

  verdict(isSettled: boolean): Judged {
    const { secret } = this;
    const { declared, ...given } = this.given;
    const secrecy = this.isShown ? "shown" : (secret ?? (given.isPlain && isSettled ? "plain" : "unproven"));
    return {
      ...given,
      secrecy,
      isSettled,
      isMarked: declared === "sensitive",
      isPending: this.#reachesUnknown || (given.isPlain && secrecy === "unproven"),
      isQuotable: this.isShown || (!secret && (given.isPlain || this.#isBoundForClear)),
      readers: new Set(this.isShown || secrecy === "plain" ? [] : [...this.#bodies].map(addressAt)),
    };
  }
}

/** Takes the flows body by body, until every input is known to be no secret. */
export function judge(given: readonly Given[], flows: Flows, bodies: Bodies): Judged[] {
  const all = given.map((input) => new Evidence(input));
  const byMark = new Map(
    all.flatMap((evidence) => evidence.given.marks.map((mark) => [mark, evidence] as const)),
  );
  const isCleared = ({ given, isShown, secret }: Evidence): boolean =>
    isShown || (given.isPlain && !secret && flows.hasSeenAllSecrets && flows.isSettled);
  for (const found of flows.into(bodies)) {
    for (const flow of found) byMark.get(flow.input)?.add(flow);
    if (all.every(isCleared)) break;
  }
  return all.map((evidence) => evidence.verdict(flows.isSettled));
}

/** Plain or in base64, where it may have been encoded alone or as a part of the whole. */
function standsIn(whole: string, text: string): boolean {
  if (whole.length <= text.length) return whole === text;
  if (whole.includes(text)) return true;
  const bytes = Buffer.from(text);
  return (
    whole.includes(bytes.toString("base64")) ||
    (whole.match(/[\w+/-]{4,}/g) ?? []).some((word) => Buffer.from(word, "base64").includes(bytes))
  );
}

/** What errors and `eval` hide: all that is derived from a secret input, and the text of one that may be secret. */
export function hiddenOf(inputs: readonly Judged[]): Hidden {
  const hidden = inputs.filter(({ isQuotable }) => !isQuotable);
  return {
    marks: hidden.flatMap(({ secrecy, marks }) => (secrecy === "unproven" ? [] : marks)),
    texts: hidden.flatMap(({ text, isPlain }) => (isPlain ? [] : text)),
  };
}

/** Where there are no schemas to judge by. */
export function hiddenUnjudged(given: readonly Given[]): Hidden {
  const hidden = given.filter(({ isPlain }) => !isPlain);
  return { marks: hidden.flatMap(({ marks }) => marks), texts: hidden.map(({ text }) => text) };
}
