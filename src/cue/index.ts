/** The CUE language: load a package, evaluate it, and look at the result. */
export { CueError } from "./error.ts";
export { evaluate, type EvaluationOptions } from "./eval/evaluation.ts";
export { exportJson } from "./eval/export.ts";
export type * from "./host.ts";
export { loadPackage, loadSources } from "./load/load.ts";
