import type { Session } from "../session.ts";

/** Tries examples that stand in the manual's prose or tables. pages.test.ts holds the two to each other. */
export interface Trial {
  /** A root from givens.ts. */
  given: string;
  /** To the letter as the page has them. */
  examples: string[];
  run: (root: Session, ...examples: string[]) => Promise<unknown>;
}

export function trial(examples: string[], run: Trial["run"], given = "nothing"): Trial {
  return { given, examples, run };
}

/** Puts text in the place of an example's three dots. */
export function filled(example: string, text: string): string {
  return example.replace(/\.\.\.|…/, () => text);
}

/** Declares and applies a fragment, and gives the attributes of each record. */
export async function applied(root: Session, fragment: string, flags = "") {
  await root.declare(fragment);
  await root.ok(`apply --auto-approve ${flags}`);
  return root.json(["state", "query", "{for a, r in resources {(a): r.attributes}}"]);
}

/** The action of a plan for each address. */
export async function planned(root: Session, flags = "") {
  const { changes } = await root.json(`plan --include-skipped ${flags}`);
  return Object.fromEntries(changes.map(({ addr, action }) => [addr, action]));
}

/** What a command that must fail prints. */
export async function refusal(root: Session, command: string): Promise<string> {
  const { code, output } = await root.run(command);
  if (code === 0) throw new Error(`pravo ${command} succeeded:\n${output}`);
  return output;
}
