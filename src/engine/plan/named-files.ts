// What the files that configurations name mean for a plan: whom they reach, and when they make it stale.
import type { Address } from "../../model/address.ts";
import { remembered } from "../../model/memo.ts";
import { formatPath, startsWith, type MarkedValue } from "../../model/path.ts";
import { counted } from "../../model/text.ts";
import type { ObjectValue } from "../../model/value.ts";
import type { FileDigests } from "../../state/record.ts";
import { INCOMPARABLE } from "../files/content.ts";
import { looksLikePath, namesIn, ProjectFiles, type Name } from "../files/project.ts";
import { secretPaths } from "../providers/secrets.ts";
import { blockOf, type Run } from "../run.ts";
import type { Outcome } from "./outcome.ts";
import type { Pass } from "./pass.ts";
import { changesObject, type FileExpectation, type Plan } from "./plan.ts";
import { isMarked } from "./reach.ts";

const MOST_NAMED = 3;

/** A name whose content is not known to be what the last apply left. */
export interface FileDifference {
  /** Safe to show. */
  readonly label: string;
  readonly kind: "changed" | "unrecorded" | "incomparable";
}

export function areSameFiles(then: FileDigests | undefined, now: FileDigests | undefined): boolean {
  if (!then || !now) return then === now;
  const keys = Object.keys(now);
  return (
    keys.length === Object.keys(then).length &&
    keys.every((key) => now[key] === then[key] && now[key] !== INCOMPARABLE)
  );
}

/** `configuration` has all its secret places marked. */
export function fileDifferences(
  configuration: MarkedValue<ObjectValue>,
  then: FileDigests = {},
  now: FileDigests = {},
): FileDifference[] {
  return namesIn(configuration.value).flatMap((name): FileDifference[] => {
    const [before, after, label] = [then[name.key], now[name.key], labelOf(name, configuration)];
    if (after === INCOMPARABLE) return [{ label, kind: "incomparable" }];
    return before === after ? [] : [{ label, kind: before === undefined ? "unrecorded" : "changed" }];
  });
}

export function fileCause({ label, kind }: FileDifference): string {
  if (kind === "changed") return `${label} changed since the last apply`;
  return kind === "unrecorded"
    ? `no apply has recorded the content of ${label}`
    : `${label} is too large to compare with the last apply, or cannot be read`;
}

function labelOf({ text, path }: Name, { sensitive }: MarkedValue): string {
  const secret = sensitive.find((prefix) => startsWith(path, prefix));
  return secret ? `the file that ${formatPath(secret)} names` : text;
}

/** One warning for each changed file that a provider plans nothing for. */
export function idleFileWarnings({ refresher }: Pass, outcomes: readonly Outcome[]): string[] {
  const idle = new Map<string, Address[]>();
  for (const { node, work, record, changedFiles } of outcomes) {
    // Drift shows that the provider has taken the new content in.
    if (
      changedFiles &&
      record &&
      !changesObject(work) &&
      !isMarked(record) &&
      record.unapplied !== "accepted" &&
      !refresher.found(record)?.drifted
    )
      for (const label of new Set(changedFiles)) remembered(idle, label, () => []).push(node.address);
  }
  return [...idle].map(([label, addresses]) => {
    const more = addresses.length - MOST_NAMED;
    const named =
      addresses.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${counted(more, "other")}` : "");
    return (
      `${label} changed since the last apply, but no change is planned for ${named}. ` +
      "To make an object again from it, use --replace ADDR."
    );
  });
}

/** The files that the plan's steps will give to providers, as they are now that all reads are done. */
export function expectedFiles({ run, outcomes }: Pass): FileExpectation[] {
  const files = new ProjectFiles(run);
  const expected = new Map<string, FileExpectation>();
  for (const { node, work } of outcomes.values()) {
    if (!changesObject(work)) continue;
    const configuration = run.specification.configuration(node);
    for (const found of files.found(configuration.value)) {
      const { text, path, isDirectory } = found;
      // The directory that holds the root is also where the plan and its logs are written.
      if (expected.has(text) || (isDirectory && (!looksLikePath(found) || files.holdsRoot(text)))) continue;
      if (configuration.ephemeral.some((prefix) => startsWith(path, prefix))) continue;
      const digest = found.digest === INCOMPARABLE ? wholeDigest(files, text) : found.digest;
      if (digest === undefined || digest === INCOMPARABLE) continue;
      const marked = {
        value: configuration.value,
        sensitive: secretPaths(blockOf(run, node), configuration),
      };
      expected.set(text, {
        name: text,
        digest,
        subject: `${labelOf(found, marked)} (named by ${node.address})`,
      });
    }
  }
  return [...expected.values()];
}

/** Why a plan can no longer be applied to the project's files. */
export function changedFiles({ files }: Plan, run: Run): string[] {
  const project = new ProjectFiles(run);
  return files.flatMap(({ name, digest, subject }) => {
    const now = wholeDigest(project, name);
    return now === digest ? [] : `${subject} ${now ? "changed" : "was removed"} since the plan was made`;
  });
}

/** A file that a provider is about to read is worth reading at any size. */
function wholeDigest(files: ProjectFiles, name: string): string | undefined {
  return files.read(name, Infinity)?.digest;
}
