import { readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import type { Address } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { remembered } from "../../model/memo.ts";
import type { MarkedValue } from "../../model/path.ts";
import type { OriginOptions } from "../../provider/install/context.ts";
import { explainingSystemErrors, statOf } from "../../provider/install/files.ts";
import { workingFiles } from "../../spec/root-files.ts";
import { defaultSettings } from "../../spec/settings.ts";
import type { Fact } from "../../state/events.ts";
import type { State } from "../../state/store.ts";
import { editState, occupied } from "../operations/edit.ts";
import type { LockOptions } from "../options.ts";
import { Workspace } from "../workspace.ts";
import {
  checkCollisions,
  convertInstances,
  convertOutputs,
  hasCounterpart,
  type ImportedObject,
} from "./convert.ts";
import type { Input } from "./generate/links.ts";
import { parseTfstate } from "./parse.ts";
import { findStructs } from "./providers.ts";

export interface TfstateImportOptions extends LockOptions, OriginOptions {
  /** Replace what is recorded. It stays in the history. */
  readonly force?: boolean;
  /** A new CUE file in the root, for a specification of what is imported. */
  readonly generate?: string;
}

export interface TfstateImport {
  readonly txn: string;
  readonly addresses: readonly Address[];
  readonly outputs: readonly Address[];
  /** The variables that the generated specification reads its secrets from. */
  readonly inputs: readonly Pick<Input, "variable" | "place">[];
  /** What the state could not tell, by declaration. The generated file has the same in comments. */
  readonly review: ReadonlyMap<Address, readonly string[]>;
}

/** Both files are relative to the root. */
export async function importTfstate(
  workspace: Workspace,
  file: string,
  options: TfstateImportOptions,
): Promise<TfstateImport> {
  if ((await workingFiles(workspace.root)).length > 0) return importInto(workspace, file, options, true);
  // With no specification yet, the state goes where the first one will look for it.
  const { state } = defaultSettings(workspace.root);
  const stateDirectory =
    workspace.options.stateDirectory ?? (state.backend === "local" ? state.path : undefined);
  const bare = new Workspace({ ...workspace.options, stateDirectory });
  return importInto(bare, file, options, false).finally(() => bare.close());
}

async function importInto(
  workspace: Workspace,
  file: string,
  { force, generate, lockTimeoutMs, ...origin }: TfstateImportOptions,
  hasSpecification: boolean,
): Promise<TfstateImport> {
  const warn = (message: string): void => workspace.options.onWarning?.(message);
  const path = resolve(workspace.root, file);
  const tfstate = parseTfstate(await explainingSystemErrors(`read ${file}`, () => readFile(path)), file);
  const instances = tfstate.instances.filter(hasCounterpart);
  checkCollisions(instances);
  const target = generate === undefined ? undefined : newFileIn(workspace.root, generate);
  const basis = await (await workspace.state("write")).current();
  if (!force && occupied(basis).size + basis.outputs.size > 0) {
    throw new PravoError("failure", "the state is not empty, so nothing was imported", {
      hint: "Pass --force to replace its records. No object is touched, and the history keeps them.",
    });
  }

  const loaded = hasSpecification ? await workspace.loaded() : undefined;
  const named = instances.map(({ provider }) => provider);
  const structOf = await findStructs(workspace, named, { file: path, loaded, ...origin });
  const objects = convertInstances(instances, structOf, warn);
  let outputs: ReadonlyMap<Address, MarkedValue> = convertOutputs(tfstate.outputs, objects, warn);
  for (const { address } of tfstate.instances.filter((instance) => !hasCounterpart(instance))) {
    warn(`${address} is left out; pravo.#RemoteOutputs reads the outputs of another state`);
  }

  let inputs: readonly Input[] = [];
  let review: TfstateImport["review"] = new Map();
  if (target !== undefined) {
    const { generateSpecification } = await import("./generate/generate.ts");
    const root = hasSpecification ? workspace.root : undefined;
    const { text, ...generated } = await generateSpecification({ objects, outputs, root, warn });
    await explainingSystemErrors(`write ${generate}`, () => writeFile(target, text, { flag: "wx" }));
    ({ inputs, outputs, review } = generated);
  }
  const addresses = [...new Set(objects.map(({ address }) => address))].sort();
  const edit = {
    kind: "import",
    basis,
    addresses: [...new Set([...occupied(basis), ...addresses])],
    facts: (txn: string) => [
      ...clearingFacts(basis),
      ...objectFacts(objects, txn),
      outputFact(basis, outputs),
    ],
    summary: `imported ${addresses.length} from ${basename(file)}`,
  } as const;
  try {
    const txn = await editState(workspace, edit, { lockTimeoutMs });
    return { txn, addresses, outputs: [...outputs.keys()], inputs, review };
  } catch (error) {
    if (target !== undefined) await rm(target, { force: true });
    throw error;
  }
}

function newFileIn(root: string, name: string): string {
  const path = resolve(root, name);
  if (dirname(path) !== root || !/^(?![._]|pravo\.lock\.cue$).+\.cue$/.test(basename(path))) {
    throw new PravoError("failure", `${name} would not be part of the specification`, {
      hint: "Name a .cue file directly in the root, such as imported.cue.",
    });
  }
  if (!statOf(path)) return path;
  throw new PravoError("failure", `${name} exists, so nothing was imported`, {
    hint: "Name a new file, or remove that one first.",
  });
}

function clearingFacts(state: State): Fact[] {
  return [...occupied(state)].map((address) => ({ type: "RecordRemoved", address, deposed: true }));
}

/** An object becomes deposed when the next one is recorded over it, so the current one comes last. */
function objectFacts(objects: readonly ImportedObject[], generation: string): Fact[] {
  const byAddress = new Map<Address, ImportedObject[]>();
  for (const each of objects) remembered(byAddress, each.address, () => []).push(each);
  return [...byAddress].flatMap(([address, all]): Fact[] => {
    const deposed = all.filter((each) => each.deposed !== undefined);
    const current = all.filter((each) => each.deposed === undefined);
    const recorded = [...deposed, ...(current.length > 0 ? current : deposed.slice(-1))].map(
      ({ binding, object }, index): Fact => ({
        type: "ObjectRecorded",
        address,
        action: "import",
        revision: index + 1,
        generation,
        binding,
        object,
        deposeAs: deposed[index - 1]?.deposed,
      }),
    );
    return current.length > 0 ? recorded : [...recorded, { type: "ObjectDestroyed", address }];
  });
}

function outputFact(state: State, outputs: ReadonlyMap<Address, MarkedValue>): Fact {
  const removed = [...state.outputs.keys()].map((name) => [name, null] as const);
  const set = [...outputs].map(([name, output]) => [name, { ...output, reads: [] }] as const);
  return { type: "OutputsChanged", outputs: new Map([...removed, ...set]) };
}
