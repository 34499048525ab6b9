import { createHash, randomBytes } from "node:crypto";
import { readFile, rename, rm, writeFile } from "node:fs/promises";
import type { Address } from "../../model/address.ts";
import { messageOf, PravoError } from "../../model/diagnostic.ts";
import type { MarkedValue } from "../../model/path.ts";
import type { ProviderSource } from "../../model/provider-source.ts";
import type { InputId } from "../../model/sources.ts";
import type { ObjectValue } from "../../model/value.ts";
import {
  decodeFields,
  decodeObject,
  encodeMarked,
  encodeObject,
  type EncodedMarked,
  type EncodedObject,
} from "../../state/codec.ts";
import type { TransactionId } from "../../state/record.ts";
import { decodePlan, encodePlan } from "../../state/stored-plan.ts";
import { decodeText } from "../../system/text.ts";
import type { Plan, PlannedNode } from "./plan.ts";

const FORMAT = 2;

/** What stays readable in a sealed plan: enough to find the state, whose key opens the rest. */
export interface PlanHeader {
  readonly lineage: string | undefined;
  readonly txn: TransactionId;
  readonly created: string;
  /** It is the plan of a rollback or revert, which comes from the log. Its tags only find the state. */
  readonly goes_back?: boolean;
  readonly config_fingerprint: string;
  /** Null, here and in `variables`, for an input that may be secret. */
  readonly tags: Readonly<Record<string, string | null>>;
  readonly switches: readonly string[];
  readonly variables: Readonly<Record<string, string | null>>;
  readonly providers: Readonly<Record<ProviderSource, string>>;
  readonly changes: readonly { readonly addr: Address; readonly action: string }[];
}

export interface PlanBody {
  readonly plan: Plan;
  /** SHA-256 by path. */
  readonly files: Readonly<Record<string, string>>;
  /** Null for a variable that may be secret. */
  readonly env: Readonly<Record<string, string | null>>;
  /** The texts of some of the inputs that are null. */
  readonly kept: Readonly<Record<InputId, string>>;
  /** What shows that an input which is null has changed. */
  readonly fingerprints: Readonly<Record<InputId, string>>;
}

type EncodedNode = Omit<PlannedNode, "value" | "object"> & {
  readonly value?: EncodedMarked;
  readonly object?: EncodedObject;
};

type EncodedPlan = Omit<Plan, "report" | "nodes"> & {
  readonly report: ReturnType<typeof encodePlan>;
  readonly nodes: readonly EncodedNode[];
};

export interface EncodedBody extends Omit<PlanBody, "plan"> {
  readonly plan: EncodedPlan;
}

export interface PlanFile extends PlanHeader {
  /** Text if it is sealed. */
  readonly body: EncodedBody | string;
}

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

export function encodePlanned(plan: Plan): EncodedPlan {
  const nodes = plan.nodes.map(({ value, object, ...node }) => ({
    ...node,
    value: value && encodeMarked(value),
    object: object && encodeObject(object),
  }));
  return { ...plan, report: encodePlan(plan.report), nodes };
}

export function decodePlanned(plan: EncodedPlan): Plan {
  const attributes = ({ value, sensitive = [] }: EncodedMarked): MarkedValue<ObjectValue> => ({
    value: decodeFields(value),
    sensitive,
  });
  const nodes = plan.nodes.map(({ value, object, ...node }) => ({
    ...node,
    value: value && attributes(value),
    object: object && decodeObject(object),
  }));
  return { ...plan, report: decodePlan(plan.report), nodes };
}

/** By rename, so that the mode holds for a file that exists, and no reader sees half of it. */
export async function writePlanFile(path: string, name: string, content: PlanFile): Promise<void> {
  const present = await readFile(path).catch(() => undefined);
  if (present?.length && !envelopeOf(present)) {
    throw new PravoError("failure", `${name} exists and is not a saved plan`, {
      hint: "Name another file, or remove that one.",
    });
  }
  const document = { format: FORMAT, ...content };
  const draft = `${path}.${randomBytes(4).toString("hex")}.tmp`;
  try {
    await writeFile(
      draft,
      `${JSON.stringify({ ...document, checksum: sha256(JSON.stringify(document)) })}\n`,
      { mode: 0o600 },
    );
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw new PravoError(
      "failure",
      `cannot save the plan to ${name}: ${messageOf(error).replaceAll(draft, name)}`,
    );
  }
}

export async function readPlanFile(path: string, name: string): Promise<PlanFile> {
  const refuse = (why: string, hint = 'Make one with "pravo plan --out FILE".'): PravoError =>
    new PravoError("failure", `${name} ${why}`, { hint });
  const bytes = await readFile(path).catch((error: unknown) => {
    throw refuse(`cannot be read: ${messageOf(error)}`);
  });
  const json = envelopeOf(bytes);
  if (!json) throw refuse("is not a saved plan");
  const { checksum, ...document } = json;
  if (document.format !== FORMAT)
    throw refuse("was saved by another version of pravo", "Apply it with that version, or plan again.");
  if (checksum !== sha256(JSON.stringify(document)))
    throw refuse("has been changed or damaged since it was saved");
  // The checksum shows that this is what `writePlanFile` wrote.
  return document as unknown as PlanFile;
}

/** Undefined unless this is a saved plan of some format. */
function envelopeOf(bytes: Uint8Array): { format: unknown; checksum: unknown } | undefined {
  try {
    const json: unknown = JSON.parse(decodeText(bytes));
    const isPlan =
      typeof json === "object" && json !== null && "format" in json && "checksum" in json && "body" in json;
    return isPlan ? json : undefined;
  } catch {
    return undefined;
  }
}
