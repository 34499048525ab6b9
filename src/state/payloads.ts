// The log payload by payload, which is the unit that a purge erases.
import { contentOf, ORIGIN, type Salted } from "../log/chain.ts";
import type { PayloadRef } from "../log/log.ts";
import type { Address } from "../model/address.ts";
import type { MarkedValue } from "../model/path.ts";
import { openTexts, scalarTexts } from "../model/secrets.ts";
import { decodeText } from "../system/text.ts";
import { decodeMarked, decodeObject, decodeValue, markedOf, type EncodedMarked } from "./codec.ts";
import type { Header, ObjectPayload } from "./format.ts";
import type { Point } from "./history.ts";
import { inputsOf } from "./later-secrets.ts";
import { parsePayload, type Reader } from "./reader.ts";
import type { Redactor } from "./redactor.ts";
import { subjectsOf, type ChangeDetail, type PlanOutline } from "./stored-plan.ts";
import type { StoredInputs } from "./stored-sources.ts";

export interface Payload {
  readonly header: Header;
  readonly ref: PayloadRef;
  /** The node or output that it is about, if any. */
  readonly subject: Address | undefined;
  readonly salted: Salted;
  /** It has the inputs that a sealed state withholds, which nothing prints. */
  readonly isWithheld: boolean;
}

export async function* payloadsUpTo(reader: Reader, point: Point): AsyncGenerator<Payload> {
  for await (const page of reader.pages(ORIGIN, point)) {
    const payloads = await reader.payloads(page.map(({ entry }) => entry));
    yield* page.flatMap(({ header }, place) => {
      const subjects = subjectsIn(header);
      const inputs = header.type === "ApplyBegun" ? parsePayload(payloads[place]?.[0]) : undefined;
      const withheld = (inputs as StoredInputs | undefined)?.kept?.[1];
      return (payloads[place] ?? []).flatMap((salted, index): Payload[] => {
        const subject = "address" in header ? header.address : subjects[index];
        return salted
          ? [{ header, ref: [header.seq, index], subject, salted, isWithheld: index === withheld }]
          : [];
      });
    });
  }
}

function subjectsIn(header: Header): readonly (Address | undefined)[] {
  if (header.type === "PlanMade") return [undefined, ...subjectsOf(header)];
  return header.type === "OutputsChanged" ? header.outputs.map(({ name }) => name) : [];
}

export function valuesIn({ header, salted }: Payload): MarkedValue[] {
  if (header.type === "CallFailed") return [];
  if (header.type === "OutputsChanged") return [decodeMarked(parsePayload(salted) as EncodedMarked)];
  const { object, before, after, drift } = parsePayload(salted) as ObjectPayload & ChangeDetail;
  const planned = [before, after, drift?.before, drift?.after].flatMap((side) =>
    side ? decodeMarked(side) : [],
  );
  return object ? [markedOf(decodeObject(object))] : planned;
}

/** What people wrote in a payload, without the words of the format, which a plain value may happen to equal. */
export function freeTextOf({ header, ref, salted }: Payload): string {
  if (header.type === "PlanMade") {
    const { command, reason, hints, warnings } = parsePayload(salted) as PlanOutline;
    return JSON.stringify([command, reason, hints, warnings]);
  }
  if (header.type !== "ApplyBegun" || ref[1] > 0) return decodeText(contentOf(salted));
  const { tags, variables, env, inputs } = parsePayload(salted) as StoredInputs;
  return JSON.stringify([tags, variables, env, inputs]);
}

/** All that the payload holds with no mark. */
export function textsInClear(payload: Payload): string[] {
  const { header, subject, salted } = payload;
  if (payload.isWithheld) return [];
  if (header.type === "ProviderRecorded") return scalarTexts(decodeValue(parsePayload(salted)));
  if (subject === undefined || header.type === "CallFailed") return [freeTextOf(payload)];
  const { reasons = [], warnings = [], importId = "" } = parsePayload(salted) as ChangeDetail;
  return [...valuesIn(payload).flatMap(openTexts), ...reasons, ...warnings, importId];
}

/** Whether the payload holds in clear something that history masks. */
export function isExposed(payload: Payload, redactor: Redactor): boolean {
  const { header, ref, subject, salted } = payload;
  if (textsInClear(payload).some((text) => redactor.holdsSecret(text))) return true;
  if (header.type === "ProviderRecorded")
    return redactor.providerSettings(header.key, decodeValue(parsePayload(salted))).sensitive.length > 0;
  if (subject === undefined) return ref[1] === 0 && namesSecretInput(payload, redactor);
  return valuesIn(payload).some(
    (value) => redactor.output(subject, redactor.attributes(subject, header.seq, value)) !== value,
  );
}

/** A value that is too short to be found by its text is still found by the name of its tag or variable. */
function namesSecretInput({ header, salted }: Payload, redactor: Redactor): boolean {
  const changes = (command: string): boolean => redactor.command(command) !== command;
  if (header.type === "TransactionBegun") return changes(String(parsePayload(salted)));
  if (header.type === "PlanMade") return changes((parsePayload(salted) as PlanOutline).command);
  if (header.type !== "ApplyBegun") return false;
  return inputsOf(parsePayload(salted) as StoredInputs).some(
    ([id, value]) => value !== null && redactor.hidesInput(id, value),
  );
}
