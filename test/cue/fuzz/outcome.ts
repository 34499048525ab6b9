import { problemsOf } from "../../../src/cue/error.ts";
import { evaluate, exportJson, loadSources } from "../../../src/cue/index.ts";
import { SourceFile } from "../../../src/cue/syntax/source.ts";

export const programOf = (...texts: string[]) =>
  loadSources(texts.map((text, index) => new SourceFile(`${index}.cue`, text)));

/** What a package of these files exports, or "error". No small program should run into a limit. */
export async function exported(...texts: string[]): Promise<unknown> {
  try {
    return JSON.parse(exportJson(await evaluate(programOf(...texts), { steps: 200_000 })));
  } catch (error) {
    return problemsOf(error).some(({ code }) => code === "limit") ? "limit" : "error";
  }
}
