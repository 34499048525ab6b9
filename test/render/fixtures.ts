import { parseAddress } from "../../src/model/address.ts";
import type { Change, PlanReport } from "../../src/model/change.ts";
import { ExactNumber } from "../../src/model/number.ts";
import type { MarkedValue, Path } from "../../src/model/path.ts";
import { parseProviderSource } from "../../src/model/provider-source.ts";
import { SetValue, type Value } from "../../src/model/value.ts";

/** A value from plain JavaScript, with a `Set` for a set. */
export function value(plain): Value {
  if (typeof plain === "number" || typeof plain === "bigint") return ExactNumber.of(plain);
  if (Array.isArray(plain)) return plain.map(value);
  if (plain instanceof Set) return new SetValue([...plain].map(value));
  if (typeof plain !== "object" || plain === null) return plain;
  return new Map(Object.entries(plain).map(([key, member]) => [key, value(member)]));
}

export function marked(plain, ...sensitive: Path[]): MarkedValue {
  return { value: value(plain), sensitive };
}

export function change(address: string, action: Change["action"], rest = {}): Change {
  const provider = parseProviderSource("hashicorp/null");
  const kind = { mode: "managed", type: "null_resource", provider } as const;
  return { address: parseAddress(address), action, ...kind, reasons: [], dependencies: [], ...rest };
}

export function plan({ stats = {}, summary = {}, ...rest } = {}): PlanReport {
  const reads = { refreshed: 0, fresh: 0, notRead: 0, drifted: 0, opened: 0, called: 0 };
  return {
    created: "2027-03-14T09:15:00.000Z",
    command: "pravo plan",
    goal: "apply",
    refresh: "age",
    changes: [],
    outputs: [],
    deferred: [],
    hints: [],
    warnings: [],
    providers: new Map(),
    summary: { add: 0, change: 0, destroy: 0, read: 0, blastRadius: 0, ...summary },
    stats: { total: 0, reached: 0, skipped: 0, removed: 0, imported: 0, moved: 0, ...reads, ...stats },
    ...rest,
  };
}
