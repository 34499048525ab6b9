// The library. All that is exported here keeps working in every later release.
export type { ApplyOptions, ApplyResult, PlanOptions, PlanResult, RootOptions } from "./engine/options.ts";
export type { Progress } from "./engine/progress.ts";
export { Root } from "./engine/root.ts";
export { parseAddress, type Address } from "./model/address.ts";
export { hasChanges, type Change, type PlanReport } from "./model/change.ts";
export { PravoError } from "./model/diagnostic.ts";
export { formatJson } from "./model/json.ts";
export type { MarkedValue } from "./model/path.ts";
export { unknown, type Value } from "./model/value.ts";
export type { History, TransactionRecord } from "./state/history.ts";
export type { ResourceRecord } from "./state/record.ts";
export type { State } from "./state/store.ts";
