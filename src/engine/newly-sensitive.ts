// A plan that makes a value sensitive must not print it as the old value of something else, such as a resource that
// it destroys. Those records were written when the value was in clear.
import { touchesObject, type Change, type PlanReport } from "../model/change.ts";
import { startsWith, type MarkedValue, type Path } from "../model/path.ts";
import { openTexts, placesQuoting, Scrubber, sensitiveTexts } from "../model/secrets.ts";
import { markedOf } from "../state/codec.ts";
import type { State } from "../state/store.ts";
import { masksThePast } from "./plan/amendments.ts";

const PURGE_HINT =
  'a value that is sensitive now was recorded in clear; to erase that past, run "pravo state purge --before head" after the apply';

type Sides = Pick<Change, "before" | "after" | "drift">;

/** `inputs` gives the values of the secret tags and variables. */
export function markNewlySensitive(
  plan: PlanReport,
  state: State,
  inputs: () => readonly string[],
): PlanReport {
  const leaving = new Set<Sides>([
    ...plan.changes.filter(({ action, before }) => before && (touchesObject(action) || action === "forget")),
    ...plan.outputs.filter(({ action, before }) => before && action !== "no-op"),
  ]);
  if (leaving.size === 0 || plan.goal !== "apply") return plan;
  const planned = [...plan.changes, ...plan.outputs].flatMap(({ after }) => after ?? []);
  const secrets = new Set([...inputs(), ...planned.flatMap(sensitiveTexts)]);
  const candidates = new Scrubber(secrets);
  const former = [...leaving]
    .flatMap(({ before, drift }) => [before, drift?.before])
    .flatMap((side) => (side ? openTexts(side) : []));
  if (!former.some((text) => candidates.holdsSecret(text))) return plan;

  // A text that stays in clear, such as a user name that is also in a sensitive map, is no secret.
  const described = new Set(
    plan.changes.flatMap(({ address, movedFrom, before }) => (before ? (movedFrom ?? address) : [])),
  );
  const kept = [...state.records.values()].flatMap(({ address, object }) =>
    described.has(address) ? [] : markedOf(object),
  );
  const open = candidates.spellingsIn([...planned, ...kept].flatMap(openTexts));
  const scrubber = new Scrubber([...secrets].filter((secret) => !open.has(secret)));
  let isMarked = false;
  const marking = (value: MarkedValue, except: readonly Path[] = []): MarkedValue => {
    const places = placesQuoting(value, (text) => scrubber.holdsSecret(text)).filter(
      (place) => !except.some((path) => startsWith(place, path)),
    );
    isMarked ||= places.length > 0;
    return { value: value.value, sensitive: [...value.sensitive, ...places] };
  };
  const mark = <Sided extends Sides>(sided: Sided): Sided => {
    const { before, after, drift } = sided;
    if (!before || !leaving.has(sided)) return sided;
    return {
      ...sided,
      // A mark on the new value hides the old one already, and the plan reports it as a change of sensitivity.
      before: marking(before, after?.sensitive),
      ...(drift && {
        drift: { ...drift, before: marking(drift.before), after: drift.after && marking(drift.after) },
      }),
    };
  };
  const marked = { ...plan, changes: plan.changes.map(mark), outputs: plan.outputs.map(mark) };
  return isMarked && !masksThePast(marked) ? { ...marked, hints: [...plan.hints, PURGE_HINT] } : marked;
}
