// Whether a tag or variable is a secret. It is taken for one unless the evaluation shows otherwise.
import { remembered } from "../../model/memo.ts";
import type { Input } from "../../model/sources.ts";
import { addressAt, type InputMark } from "../marks.ts";
import type { Flow } from "./flows.ts";
import type { Given } from "./given.ts";

export interface Hidden {
  readonly marks: readonly InputMark[];
  readonly texts: readonly string[];
}

export interface Judged extends Input, Pick<Given, "marks" | "isPlain"> {
  /** An error or `eval` may quote it: it is no secret, or is on its way into a value that is in clear. */
  readonly isQuotable: boolean;
}

export function judge(given: readonly Given[], found: readonly Flow[], isSettled: boolean): Judged[] {
  const byMark = new Map<InputMark, Flow[]>();
  for (const flow of found) remembered(byMark, flow.input, () => []).push(flow);
  return given.map((input) => {
    const { kind, name, text, marks, isPlain, declared } = input;
    const flows = marks.flatMap((mark) => byMark.get(mark) ?? []);
    const secrecy = secrecyOf(input, flows, isSettled);
    const isBoundForClear = flows.some(
      ({ exposure, value }) => exposure === "clear" && typeof value === "string",
    );
    return {
      kind,
      name,
      text,
      marks,
      isPlain,
      secrecy,
      isSettled,
      isMarked: declared === "sensitive",
      isPending: (isPlain && secrecy === "unproven") || flows.some(({ value }) => value === "unknown"),
      isQuotable:
        secrecy === "unproven" ? isPlain || isBoundForClear : secrecy === "shown" || secrecy === "plain",
      readers: new Set(secrecy === "shown" ? [] : flows.map(({ body }) => addressAt(body))),
    };
  });
}

function secrecyOf(
  { text, isPlain, declared }: Given,
  flows: readonly Flow[],
  isSettled: boolean,
): Input["secrecy"] {
  const shows = ({ exposure, value }: Flow): boolean =>
    exposure === "clear" && typeof value !== "string" && standsIn(value.text, text);
  if (!declared && flows.some(shows)) return "shown";
  for (const secrecy of ["ephemeral", "sensitive"] as const) {
    if (declared === secrecy || flows.some(({ exposure }) => exposure === secrecy)) return secrecy;
  }
  return isPlain && isSettled ? "plain" : "unproven";
}

/** Plain or in base64, where it may have been encoded alone or as a part of the whole. */
function standsIn(whole: string, text: string): boolean {
  const bytes = Buffer.from(text);
  return (
    whole.includes(text) ||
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
