// The addresses and revisions that a shell is offered, from the root that the command line names.
import { statSync } from "node:fs";
import type { Root } from "../../src/index.ts";
import { PravoError } from "../../src/model/diagnostic.ts";
import { byText } from "../../src/model/text.ts";
import { withRoot } from "./root.ts";

/** A `node` is declared or recorded. */
export type NameKind = "record" | "node" | "output" | "revision" | "transaction";

/** Older transactions are offered once part of an id is typed. */
const RECENT = 10;
const SEARCHED = 500;

/** `flags` are as `readArguments` gives them. A root or state that cannot be read has no names. */
export async function namesOf(kind: NameKind, flags: readonly string[], partial: string): Promise<string[]> {
  const all = (name: string): string[] =>
    flags.flatMap((flag) => (flag.startsWith(`--${name}=`) ? flag.slice(name.length + 3) : []));
  const [[directory = "."], [state], [env]] = [all("chdir"), all("state"), all("env")];
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) return [];
  process.chdir(directory);
  const rootFlags = { state, env, tag: all("tag"), "inject-vars": flags.includes("--inject-vars") };
  return orNone(withRoot(rootFlags, (root) => namesIn(root, kind, partial), { aside() {} }));
}

async function namesIn(root: Root, kind: NameKind, partial: string): Promise<string[]> {
  const history = await root.history();
  if (kind === "revision" || kind === "transaction") {
    const limit = partial === "" ? RECENT : SEARCHED;
    const ids = (await history.transactions({ limit, changing: true })).map(({ id }) => id);
    const transactions = partial === "" ? ids : [...ids, ...ids.map((id) => id.slice(-6))];
    if (kind === "transaction") return transactions;
    return ["head", "head~1", ...(await history.tags()).keys(), ...transactions];
  }
  const { records, outputs } = await history.current();
  const declared = kind === "node" ? await orNone(declaredIn(root)) : [];
  return [...new Set([...(kind === "output" ? outputs : records).keys(), ...declared])].sort(byText);
}

async function declaredIn(root: Root): Promise<string[]> {
  const { Operation } = await import("../../src/engine/operations/operation.ts");
  const { workspace } = root;
  const subjects = { workspace, loaded: await workspace.loaded(), store: await root.state() };
  return Operation.examine(subjects, {}, async ({ specification }) =>
    specification.survey().nodes.map(({ address }) => address),
  );
}

function orNone(names: Promise<string[]>): Promise<string[]> {
  return names.catch((error: unknown) => {
    if (error instanceof PravoError) return [];
    throw error;
  });
}
