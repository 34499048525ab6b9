// A provider goes back to its old settings, but not to a password that has been rotated since.
import type { Block } from "../../model/schema.ts";
import { equalValues, isKnown } from "../../model/value.ts";
import type { Configuration } from "../../spec/specification.ts";
import { secretPaths } from "../providers/secrets.ts";

/** Who logs in, which changes together with the secret. */
const LOGIN = /(^|_)(user|username|profile|access_key|client_id|client_certificate)$/;
const SERVER = /host|endpoint|url|uri|address|server/;

export function withCredentials(then: Configuration, today: Configuration, block: Block): Configuration {
  const differs = (name: string): boolean =>
    !equalValues(then.value.get(name) ?? null, today.value.get(name) ?? null);
  const names = [...today.value.keys()];
  // Today's secret must not go to yesterday's server.
  if (names.some((name) => SERVER.test(name) && differs(name))) return then;
  const secret = new Set([then, today].flatMap((each) => secretPaths(block, each).map(([name]) => name)));
  const taken = new Set(
    names.filter(
      (name) =>
        (secret.has(name) || LOGIN.test(name)) && differs(name) && isKnown(today.value.get(name) ?? null),
    ),
  );
  if (taken.size === 0) return then;
  return {
    ...then,
    value: new Map(
      [...then.value].map(([name, value]) => [
        name,
        taken.has(name) ? (today.value.get(name) ?? null) : value,
      ]),
    ),
    sensitive: [...then.sensitive, ...[...taken].filter((name) => secret.has(name)).map((name) => [name])],
    secretParts: [...then.secretParts, ...today.secretParts],
  };
}
