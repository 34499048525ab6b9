import { Apply } from "./apply.ts";
import { Complete, Completion } from "./completion.ts";
import { Destroy } from "./destroy.ts";
import { Drift } from "./drift.ts";
import { Eval } from "./eval.ts";
import { Fmt } from "./fmt.ts";
import { runCommandLine } from "./frame/main.ts";
import { Gen } from "./gen.ts";
import { Import } from "./import.ts";
import { Init } from "./init.ts";
import { Output } from "./output.ts";
import { Plan } from "./plan.ts";
import { Providers, ProvidersLock, ProvidersMirror, ProvidersSchema } from "./providers.ts";
import { Refresh } from "./refresh.ts";
import { Revert } from "./revert.ts";
import { Rollback } from "./rollback.ts";
import { Schema } from "./schema.ts";
import { Serve } from "./serve.ts";
import { Show } from "./show.ts";
import { StateBlame } from "./state/blame.ts";
import { StatePull, StatePush } from "./state/copy.ts";
import { StateRepair, StateVerify } from "./state/damage.ts";
import { StateDependents } from "./state/dependents.ts";
import { StateDiff } from "./state/diff.ts";
import { StateEvents } from "./state/events.ts";
import { StateGraph } from "./state/graph.ts";
import { StateList } from "./state/list.ts";
import { StateLocks, StateUnlock } from "./state/locks.ts";
import { StateLog } from "./state/log.ts";
import { StateMachine } from "./state/machine.ts";
import { StateMv } from "./state/mv.ts";
import { StateQuery } from "./state/query.ts";
import { StateReplay } from "./state/replay.ts";
import { StateRm } from "./state/rm.ts";
import { StateRollback } from "./state/rollback.ts";
import { StatePurge, StateRekey, StateSeal } from "./state/secrets.ts";
import { StateShow } from "./state/show.ts";
import { StateTag } from "./state/tag.ts";
import { StateExportTfstate, StateImportTfstate } from "./state/tfstate.ts";
import { Status } from "./status.ts";
import { Validate } from "./validate.ts";
import { Version } from "./version.ts";
import { Why } from "./why.ts";

/**
 * Every command, by oclif's id. All of them load on each run, so each imports what is heavy with
 * `await import()`.
 */
export const commands = {
  __complete: Complete,
  apply: Apply,
  completion: Completion,
  destroy: Destroy,
  drift: Drift,
  eval: Eval,
  fmt: Fmt,
  gen: Gen,
  import: Import,
  init: Init,
  output: Output,
  plan: Plan,
  providers: Providers,
  "providers:lock": ProvidersLock,
  "providers:mirror": ProvidersMirror,
  "providers:schema": ProvidersSchema,
  refresh: Refresh,
  revert: Revert,
  rollback: Rollback,
  schema: Schema,
  serve: Serve,
  show: Show,
  "state:blame": StateBlame,
  "state:dependents": StateDependents,
  "state:diff": StateDiff,
  "state:events": StateEvents,
  "state:export-tfstate": StateExportTfstate,
  "state:graph": StateGraph,
  "state:import-tfstate": StateImportTfstate,
  "state:list": StateList,
  "state:locks": StateLocks,
  "state:log": StateLog,
  "state:machine": StateMachine,
  "state:mv": StateMv,
  "state:pull": StatePull,
  "state:purge": StatePurge,
  "state:push": StatePush,
  "state:query": StateQuery,
  "state:rekey": StateRekey,
  "state:repair": StateRepair,
  "state:replay": StateReplay,
  "state:rm": StateRm,
  "state:rollback": StateRollback,
  "state:seal": StateSeal,
  "state:show": StateShow,
  "state:tag": StateTag,
  "state:unlock": StateUnlock,
  "state:verify": StateVerify,
  status: Status,
  validate: Validate,
  version: Version,
  why: Why,
};

export function main(argv: readonly string[]): Promise<void> {
  return runCommandLine(argv, import.meta.filename);
}
