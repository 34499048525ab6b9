// Words the error that stops a plan against an empty or foreign state.
import { PravoError } from "../model/diagnostic.ts";
import { counted, shellWord } from "../model/text.ts";
import { LOCK_FILE } from "../provider/install/lock-file.ts";
import { identityOf } from "../spec/settings.ts";
import type { Obstacle, Standing } from "./former-state.ts";
import { isSameChoice, isSamePlace, keyOf } from "./state-choice.ts";
import type { Use } from "./state-notes.ts";

interface Wording {
  readonly known: string;
  readonly wayBack: string;
}

/** Tells of the first obstacle, since one way out serves for all. */
export function refusal(
  use: Use,
  present: Standing,
  obstacles: readonly [Obstacle, ...Obstacle[]],
): PravoError {
  const [first] = obstacles;
  if (first.isAhead) return outdated(use, first.former);
  const { known, wayBack } = isSamePlace(first.former, use) ? lost(first) : leftBehind(first, use, present);
  const [found, goOn] = present.hasRecords
    ? ["holds another history", "take this state all the same"]
    : ["is empty", "start anew and create everything again"];
  const relock = obstacles.some(({ former }) => former.isLocked)
    ? `, then run "pravo init" to update ${LOCK_FILE}`
    : "";
  return new PravoError("failure", `the state in ${identityOf(use.location)} ${found}, but ${known}`, {
    hint: `${wayBack} To ${goOn}, pass --new-state to plan or apply${relock}.`,
  });
}

function outdated(use: Use, former: Use): PravoError {
  const later = identityOf(former.location);
  return new PravoError(
    "failure",
    `the state in ${identityOf(use.location)} is an outdated copy: its history has gone on in ${later}`,
    {
      hint: `Make $settings.state name ${later} again. To take this state all the same, pass --new-state to plan or apply.`,
    },
  );
}

function lost({ former }: Obstacle): Wording {
  const witness = former.isLocked ? `${LOCK_FILE} names a state` : "this root has had records";
  return {
    known: `${witness} there, of lineage ${keyOf(former)}`,
    wayBack: 'Put that state back, or run "pravo state push DIR" with a copy of it.',
  };
}

function leftBehind(obstacle: Obstacle, use: Use, present: Standing): Wording {
  const { former, records } = obstacle;
  const which = former.isLocked ? `the state in ${LOCK_FILE}` : "this root's former state";
  const fates = { gone: "had records and is gone", unreadable: "cannot be read" };
  const fate = typeof records === "number" ? `holds ${counted(records, "record")}` : fates[records];
  const [unreached, flags] = isSameChoice(former.choice, use.choice)
    ? ["", ""]
    : [
        ", and no environment or input is known to lead to it",
        " with the --env or tags that should lead to it",
      ];
  return {
    known: `${which}, ${identityOf(former.location)}, ${fate}${unreached}`,
    wayBack: `Check $settings.state. ${wayToMove(obstacle, present)}${flags}.`,
  };
}

function wayToMove({ former: { location }, records }: Obstacle, { hasRecords }: Standing): string {
  const push = (directory: string): string =>
    `${hasRecords ? "name an unused place and " : ""}run "pravo state push ${directory}"`;
  if (records === "gone") return `If you have a copy of that history, ${push("DIR")}`;
  if (location.backend === "local") return `To move that history, ${push(shellWord(location.path))}`;
  return `To move that history, put the former setting back and run "pravo state pull DIR". Then change the setting again and ${push("DIR")}`;
}
