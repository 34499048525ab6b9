import type { Address } from "../model/address.ts";
import type { MarkedValue } from "../model/path.ts";
import type { PURGED as ERASED, ResourceRecord } from "../state/record.ts";
import type { State } from "../state/store.ts";
import { maskOf, type Secrecy } from "./mask.ts";
import { toned, type Line } from "./text.ts";
import { formatAge } from "./time.ts";
import { valueLines } from "./value.ts";

export const PURGED: typeof ERASED = "(purged)";

export function objectOf({ object }: ResourceRecord): MarkedValue {
  return object.purged
    ? { value: PURGED, sensitive: [] }
    : { value: object.attributes, sensitive: object.sensitive };
}

/** `state show`: what is known about a record as comments, then its attributes. */
export function recordLines(
  state: State,
  record: ResourceRecord,
  options: Secrecy & { readonly dependents: readonly Address[]; readonly now: number },
): Line[] {
  const { address, provider, providerVersion, providerKey, object, refreshedAt, driftedAt } = record;
  const age = (time: string): string => formatAge(time, options.now);
  const listed = (label: string, addresses: readonly string[]): string | false =>
    addresses.length > 0 && `${label} ${addresses.join(", ")}`;
  const comments = [
    `${address} (provider ${provider} v${providerVersion} as ${providerKey}, schema version ${object.schemaVersion}, revision ${record.revision})`,
    `${refreshedAt ? `refreshed ${age(refreshedAt)}` : "never refreshed"}, applied ${age(record.appliedAt)}, config hash ${record.configHash ?? "none"}`,
    listed("depends on", record.dependencies),
    listed("needed by", options.dependents),
    driftedAt && `drifted ${age(driftedAt)}`,
    record.gone && "gone",
    record.tainted && "tainted: the next apply replaces it",
    record.protected && "protected from destruction",
    listed(
      "deposed objects still to destroy:",
      (state.deposed.get(address) ?? []).map(({ key }) => key),
    ),
    ...(state.doubts.get(address) ?? []).map(
      ({ call, txn }) => `in doubt: the ${call} in ${txn} has no recorded outcome`,
    ),
  ];
  return [
    ...comments.flatMap((comment) => (comment ? [[toned("faint", `// ${comment}`)]] : [])),
    ...(object.purged ? [PURGED] : valueLines(object.attributes, maskOf(options, objectOf(record)), true)),
  ];
}
