import { PravoError } from "../../model/diagnostic.ts";
import type { Path } from "../../model/path.ts";
import { equalValues, type ObjectValue } from "../../model/value.ts";
import type { RemoteObject } from "../../provider/provider.ts";
import type { StoredObject } from "../../state/record.ts";
import { ignoreChanges, ignorePlannedChanges } from "../lifecycle/ignore-changes.ts";
import { normalizeObject } from "../lifecycle/normalize.ts";
import { proposeObject } from "../lifecycle/propose.ts";
import { replacePaths } from "../lifecycle/replacement.ts";
import { planViolations } from "../lifecycle/validity.ts";
import { schemaIn } from "./objects.ts";
import type { Session, Subject } from "./session.ts";

/** What a provider means to do about one resource. */
export interface Proposal {
  readonly action: "create" | "update" | "replace" | "no-op";
  readonly planned: RemoteObject;
  /** As the provider saw it: ignored attributes hold their prior values. */
  readonly configuration: ObjectValue;
  readonly requiresReplace: readonly Path[];
  /** The provider's private data in base64, to keep with the plan and give back when it is planned again. */
  readonly plannedPrivate?: string;
}

export interface ProposalRequest {
  readonly prior: StoredObject | null;
  readonly configuration: ObjectValue;
  readonly ignored: readonly string[];
  /** Replace it whatever the provider says. A tainted object is not even compared. */
  readonly force?: "requested" | "tainted";
  /** Something that it depends on is about to change, so a later round could plan it. */
  readonly mayDefer?: boolean;
  /** That of the approved proposal. With it a provider repeats what it chose at random. */
  readonly plannedPrivate?: string;
}

/** The provider lacks a prerequisite, such as the definition of a custom resource. */
export class Deferral extends PravoError {}

export async function proposeChange(
  session: Session,
  subject: Subject,
  request: ProposalRequest,
): Promise<Proposal> {
  const { prior, configuration, force } = request;
  await session.validate(subject, "managed", configuration);
  if (!prior || force === "tainted") {
    const creation = await planObject(session, subject, { ...request, prior: null });
    return { action: prior ? "replace" : "create", ...creation };
  }
  const inPlace = await planObject(session, subject, request);
  const { requiresReplace, planned } = inPlace;
  if (requiresReplace.length === 0 && !force) {
    return { action: equalValues(prior.attributes, planned.attributes) ? "no-op" : "update", ...inPlace };
  }
  // The first plan keeps the old object's computed values, which the new one will not have.
  const creation = await planObject(session, subject, { ...request, prior: null }, planned.private);
  return { action: "replace", ...creation, requiresReplace };
}

async function planObject(
  session: Session,
  subject: Subject,
  { prior, ignored, mayDefer, configuration: written, plannedPrivate: approved }: ProposalRequest,
  privateData?: Uint8Array,
): Promise<Omit<Proposal, "action">> {
  const { block } = schemaIn(session.provider.schema.resources, subject);
  const before = prior?.attributes ?? null;
  const ignoring = before && ignored.length > 0;
  const configuration = ignoring ? ignoreChanges(block, before, written, ignored) : written;
  const proposed = proposeObject(block, before, configuration);
  const plannedPrivate = approved === undefined ? undefined : Buffer.from(approved, "base64");
  const { object, legacy, deferred, requiresReplace } = await session.ask(subject, (provider) =>
    provider.plan({
      type: subject.type,
      prior,
      proposed,
      configuration,
      private: privateData,
      plannedPrivate,
      mayDefer,
    }),
  );
  if (deferred) throw new Deferral("failure", `${subject.address}: its provider cannot plan it yet`);
  if (!object)
    throw session.fault(subject, "an invalid plan", [
      { path: [], message: "is declared, yet planned as null" },
    ]);
  const violations = planViolations(block, before, configuration, object.attributes);
  const invalid = session.breach(subject, "an invalid plan", violations, legacy);
  if (invalid) throw invalid;

  let { attributes } = object;
  if (legacy) attributes = normalizeObject(block, attributes);
  if (legacy && ignoring) attributes = ignorePlannedChanges(block, before, attributes, ignored);
  const replacement = before && replacePaths(block, before, attributes, requiresReplace);
  const unfounded = session.breach(subject, "an invalid plan", replacement?.violations ?? []);
  if (unfounded) throw unfounded;
  return {
    planned: { ...object, attributes },
    configuration,
    requiresReplace: replacement?.paths ?? [],
    plannedPrivate: object.private && Buffer.from(object.private).toString("base64"),
  };
}

/** The private data to destroy an object with. A provider that asks to plan destroys may refuse here. */
export async function proposeDestroy(
  session: Session,
  subject: Subject,
  prior: StoredObject,
): Promise<Uint8Array | undefined> {
  if (!session.provider.schema.plansDestroy) return prior.private;
  const answer = await session.ask(subject, (provider) =>
    provider.plan({ type: subject.type, prior, proposed: null, configuration: null }),
  );
  const violations = answer.object
    ? [{ path: [], message: "is planned to exist after its destruction" }]
    : [];
  const invalid = session.breach(subject, "an invalid plan", violations);
  if (invalid) throw invalid;
  return answer.private;
}
