import type { Sources } from "../../model/sources.ts";
import type { History } from "../../state/history.ts";

type Inputs = Pick<Sources, "tags" | "env">;

/** Hides the tags and variables that another evaluation found to be secret. */
export function withSecretsOf(other: Inputs, sources: Sources): Sources {
  const of = (kind: keyof Inputs): Map<string, string | null> =>
    new Map([...sources[kind]].map(([name, value]) => [name, other[kind].get(name) === null ? null : value]));
  return { ...sources, tags: of("tags"), env: of("env") };
}

/** A password is still one when the resource that took it has gone, and a script goes on passing it. */
export async function withFormerSecrets(history: History, sources: Sources): Promise<Sources> {
  const hasValues = [...sources.tags.values(), ...sources.env.values()].some((value) => value !== null);
  const last = hasValues ? await history.appliedSources() : undefined;
  return last ? withSecretsOf(last.sources, sources) : sources;
}
