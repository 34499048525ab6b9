import type { Address } from "../model/address.ts";
import type { Requirement } from "../spec/discover.ts";
import type { Census } from "../spec/root.ts";
import type { EditLabels, History } from "../state/history.ts";
import type { OpenedState } from "../state/open.ts";
import type { StateStore } from "../state/store.ts";
import { judgedApply, judgedPlan } from "../workspace/policies.ts";
import type { DriftOptions, DriftResult } from "./operations/drift.ts";
import type { RestoreOptions } from "./operations/edit.ts";
import type { GeneratedPackage, InitOptions } from "./operations/init.ts";
import type { Explanation } from "./operations/plan.ts";
import type {
  RevertOptions,
  RevertRequest,
  RollbackOptions,
  RollbackRequest,
} from "./operations/rollback.ts";
import type { ShownPlan } from "./operations/saved-plan.ts";
import type * as Options from "./options.ts";
import type { TfstateExport, TfstateExportOptions } from "./tfstate/export.ts";
import type { TfstateImport, TfstateImportOptions } from "./tfstate/import.ts";
import { Workspace, type StandIns } from "./workspace.ts";

/** All that can be done with a root. Each operation loads its code when called, so that commands start fast. */
export class Root {
  /** @internal The directory, environment and loaded specification, for the commands. */
  readonly workspace: Workspace;

  constructor(options?: Options.RootOptions);
  /** @internal For simulations. */
  constructor(options: Options.RootOptions, standIns: StandIns | undefined);
  constructor(options: Options.RootOptions = {}, standIns?: StandIns) {
    this.workspace = new Workspace(options, standIns);
  }

  /** The state, now and at any earlier point. Reading never creates one. */
  history(): Promise<History & Pick<StateStore, "current">> {
    return this.state();
  }

  /** @internal */
  state(access: "read" | "write" = "read"): Promise<OpenedState> {
    return this.workspace.state(access);
  }

  /** @internal For the maintenance calls of `state()`. */
  async labels(): Promise<EditLabels> {
    return (await import("./operations/labels.ts")).labelsOf(this.workspace);
  }

  async init(options: InitOptions = {}): Promise<void> {
    return (await import("./operations/init.ts")).init(this.workspace, options);
  }

  async generate(): Promise<GeneratedPackage[]> {
    return (await import("./operations/init.ts")).generate(this.workspace);
  }

  /** @internal What the root asks of providers, also before `init`. */
  async requirements(): Promise<readonly Requirement[]> {
    return (await import("./operations/init.ts")).requirementsOf(this.workspace);
  }

  async validate(): Promise<Census> {
    return (await import("./operations/validate.ts")).validate(this.workspace);
  }

  async plan(options: Options.PlanOptions & Options.SaveOptions = {}): Promise<Options.PlanResult> {
    const kind = options.goal === "refresh" ? "refresh" : "plan";
    const { plan } = await import("./operations/plan.ts");
    return plan(this.workspace, await judgedPlan(this.workspace.root, options), kind);
  }

  /** Reads the records and marks those that differ. The plan says what an apply would then do. */
  async drift(options: DriftOptions = {}): Promise<DriftResult> {
    return (await import("./operations/drift.ts")).drift(this.workspace, options);
  }

  async why(addresses: readonly Address[], options: Options.PlanOptions = {}): Promise<Explanation[]> {
    const { explain } = await import("./operations/plan.ts");
    return explain((await this.plan(options)).plan, addresses);
  }

  /** Also destroys and accepts a refresh, by `goal`. */
  async apply(options: Options.ApplyOptions): Promise<Options.ApplyResult> {
    const { apply } = await import("./operations/apply.ts");
    return judgedApply(this.workspace.root, options, (judged) => apply(this.workspace, judged));
  }

  /** The policies that the file carries judge it too. Only the tags that it was made with may be given. */
  async applySaved(file: string, options: Options.ApprovalOptions): Promise<Options.ApplyResult> {
    const { applySaved } = await import("./operations/saved-plan.ts");
    return judgedApply(this.workspace.root, options, (judged) => applySaved(this.workspace, file, judged));
  }

  async showSaved(file: string): Promise<ShownPlan> {
    return (await import("./operations/saved-plan.ts")).showSaved(this.workspace, file);
  }

  async rollback(options: RollbackOptions): Promise<Options.ApplyResult> {
    const { goBack } = await import("./operations/rollback.ts");
    return judgedApply(this.workspace.root, options, (judged) => goBack(this.workspace, judged));
  }

  async revert(options: RevertOptions): Promise<Options.ApplyResult> {
    const { goBack } = await import("./operations/rollback.ts");
    return judgedApply(this.workspace.root, options, (judged) => goBack(this.workspace, judged));
  }

  /** Plans a rollback or a revert, and with `out` saves the plan for `applySaved`. */
  async planBack(
    options: (RollbackRequest | RevertRequest) & Options.SaveOptions,
  ): Promise<Options.PlanResult> {
    const { planBack } = await import("./operations/rollback.ts");
    return planBack(this.workspace, await judgedPlan(this.workspace.root, options));
  }

  async import(
    address: Address,
    id: string,
    options: Options.RunOptions & Options.LockOptions = {},
  ): Promise<void> {
    return (await import("./operations/import.ts")).importResource(this.workspace, address, id, options);
  }

  async move(
    from: Address,
    to: Address,
    options: Options.LockOptions = {},
  ): Promise<{ from: Address; to: Address }[]> {
    return (await import("./operations/edit.ts")).moveRecords(this.workspace, from, to, options);
  }

  async forget(address: Address, options: Options.LockOptions = {}): Promise<Address[]> {
    return (await import("./operations/edit.ts")).forgetRecords(this.workspace, address, options);
  }

  /** Resolves to the transaction, or to nothing if the records already are as they were. */
  async restore(options: RestoreOptions): Promise<string | undefined> {
    return (await import("./operations/edit.ts")).restoreRecords(this.workspace, options);
  }

  /** Records the objects of an OpenTofu state file, and installs their providers. Paths start at the root. */
  async importTfstate(file: string, options: TfstateImportOptions = {}): Promise<TfstateImport> {
    return (await import("./tfstate/import.ts")).importTfstate(this.workspace, file, options);
  }

  async exportTfstate(options: TfstateExportOptions = {}): Promise<TfstateExport> {
    return (await import("./tfstate/export.ts")).exportTfstate(this.workspace, options);
  }

  close(): Promise<void> {
    return this.workspace.close();
  }
}
