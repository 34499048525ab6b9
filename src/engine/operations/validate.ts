import { topLevel } from "../../model/address.ts";
import type { Census } from "../../spec/root.ts";
import { throwAll } from "../errors.ts";
import { Walk } from "../graph/walk.ts";
import type { Workspace } from "../workspace.ts";
import { importedProviders, schemasOf } from "./plugins.ts";

/** Needs no state, and no provider process once the schemas are cached. */
export async function validate(workspace: Workspace): Promise<Census> {
  const loaded = await workspace.loaded();
  return loaded.validate(schemasOf(await importedProviders(workspace, loaded)), async (specification) => {
    const findCycles = new Walk(specification, { node() {}, provider() {}, group() {} });
    throwAll(await findCycles.run({ places: [topLevel] }, { parallelism: 1 }));
  });
}
