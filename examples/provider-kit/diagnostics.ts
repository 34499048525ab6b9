import { messageOf } from "../../src/model/diagnostic.ts";
import { Severity, type Diagnostics } from "../../src/provider/wire/messages_gen.ts";
import { Refusal } from "./definition.ts";

export function diagnose(error: unknown): Diagnostics {
  const attributeName = error instanceof Refusal ? error.attribute : undefined;
  const attribute = attributeName === undefined ? undefined : { steps: [{ attributeName }] };
  return { diagnostics: [{ severity: Severity.ERROR, summary: messageOf(error), detail: "", attribute }] };
}

/** What the protocol obliges the caller to have sent. */
export function required<Value>(value: Value | null | undefined, what: string): Value {
  if (value === null || value === undefined) throw new Refusal(`The provider has no ${what}`);
  return value;
}
