// Plan policies: CUE that a plan's JSON must unify with.
import { createHash } from "node:crypto";
import { readFile, realpath } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { CueError } from "../cue/error.ts";
import { evaluate } from "../cue/eval/evaluation.ts";
import type { Problem } from "../cue/host.ts";
import { memoryFiles, type FileSystem } from "../cue/load/file-system.ts";
import { loadSources } from "../cue/load/load.ts";
import { renderProblems } from "../cue/render.ts";
import type { File } from "../cue/syntax/ast.ts";
import { decodeFile } from "../cue/syntax/decode.ts";
import { parseFile } from "../cue/syntax/parser.ts";
import { SourceFile } from "../cue/syntax/source.ts";
import { walk, type Node } from "../cue/syntax/walk.ts";
import type { PolicyText } from "../model/change.ts";
import { messageOf, PravoError } from "../model/diagnostic.ts";
import { valueAt, type MarkedValue, type Path } from "../model/path.ts";
import { secretsOf, toDatum } from "./datum.ts";
import { Mistakes, withoutSecrets } from "./mistakes.ts";
import { pendingPlaces } from "./policy-reads.ts";

export interface Policy {
  /** As it was given. */
  readonly file: string;
  /** The first twelve hex digits of the text's SHA-256. */
  readonly digest: string;
  /** Its rules take the changes one by one, so that a plan passes if it does with each change alone. */
  readonly judgesChangesSingly: boolean;
  /** It names `after`, where a change holds its unknowns. */
  readonly judgesNewValues: boolean;
  /** Throws if the plan breaks a rule. A rule on an unknown holds until the plan is judged with that value known. */
  judge(plan: MarkedValue, subject?: string): void;
  /** The unknown places of a plan that a rule may turn on. */
  pending(plan: MarkedValue): Path[];
}

/** `file` is relative to the root. */
export async function readPolicy(file: string, root: string): Promise<PolicyText> {
  const path = resolve(root, file);
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new PravoError(
      "policy",
      `cannot read the policy ${file}: ${messageOf(error).replace(/^\w+: |, .*$/g, "")}`,
    );
  });
  if ((await realpath(dirname(path))) === (await realpath(root))) {
    throw new PravoError(
      "policy",
      `the policy ${file} lies in the root, among the files of the specification`,
      {
        hint: "Move it to a directory of its own, such as policies/.",
      },
    );
  }
  try {
    return { file, text: decodeFile(file, bytes) };
  } catch (error) {
    throw uncompiled(error, file, root, memoryFiles(new Map([[path, bytes]])));
  }
}

export async function compilePolicy({ file, text }: PolicyText, root: string): Promise<Policy> {
  const fileSystem = memoryFiles(new Map([[resolve(root, file), Buffer.from(text)]]));
  const source = new SourceFile(file, text);
  const compile = async (): ReturnType<typeof evaluate> => evaluate(loadSources([source]));
  const { root: rules } = await compile().catch((error: unknown) => {
    throw uncompiled(error, file, root, fileSystem);
  });
  const digest = createHash("sha256").update(text).digest("hex").slice(0, 12);
  const syntax = parseFile(source);
  return {
    file,
    digest,
    judgesChangesSingly: judgesChangesSingly(syntax),
    judgesNewValues: /\bafter\b/.test(text),
    judge(plan, subject = "the plan") {
      const mistakes = new Mistakes({ directory: root, fileSystem });
      const problems = rules.check(toDatum(plan), { concrete: true, isComplete: isWithinAttribute });
      mistakes.addProblems(problems.map((each) => naming(each, plan)));
      if (mistakes.count === 0) return;
      const rendered = withoutSecrets(mistakes.renderProblems(), secretsOf(plan));
      throw new PravoError(
        "policy",
        `${subject} violates the policy ${file} (sha256:${digest}):\n${rendered}`,
      );
    },
    pending: (plan) => pendingPlaces(rules, syntax, plan.value),
  };
}

/** Unification would supply a missing tag. A missing attribute only shows that the rule is about another type. */
function isWithinAttribute([list, , side, attribute]: Path): boolean {
  return list === "changes" && (side === "before" || side === "after") && attribute !== undefined;
}

function uncompiled(error: unknown, file: string, root: string, fileSystem: FileSystem): unknown {
  if (!(error instanceof CueError)) return error;
  const rendered = renderProblems(error.problems, root, fileSystem);
  return new PravoError("policy", `the policy ${file} does not compile:\n${rendered}`);
}

/** True if the file speaks of the changes only as `changes: [...RULE]` at its top level. */
function judgesChangesSingly({ declarations }: File): boolean {
  const labels = new Set<Node>();
  for (const declaration of declarations) {
    if (declaration.kind === "let" || declaration.kind === "attribute") continue;
    if (declaration.kind !== "field" || declaration.label.kind !== "identifier") return false;
    const { label, alias, valueAlias, value } = declaration;
    if (label.name !== "changes") continue;
    if (alias || valueAlias || value.kind !== "list" || !value.rest || value.elements.length > 0)
      return false;
    labels.add(label);
  }
  let referred = false;
  walk(declarations, undefined, (node) => {
    referred ||= node.kind === "identifier" && node.name === "changes" && !labels.has(node);
    return undefined;
  });
  return !referred;
}

/** An index into `changes` means nothing to whoever reads the plan as text. */
function naming(problem: Problem, plan: MarkedValue): Problem {
  const [change, index] = /^changes\.(\d+)/.exec(problem.path) ?? [];
  const address = change && valueAt(plan.value, ["changes", Number(index), "addr"]);
  return typeof address === "string" ? { ...problem, hint: `${change} is ${address}` } : problem;
}
