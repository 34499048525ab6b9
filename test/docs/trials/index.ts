import { COMMANDS } from "./commands.ts";
import { CONSTRUCTS } from "./constructs.ts";
import { FLAGS } from "./flags.ts";
import { LANGUAGE } from "./language.ts";
import { SCRIPTS } from "./scripts.ts";
import { SPECIFICATIONS } from "./specifications.ts";

export const TRIALS = [...CONSTRUCTS, ...SPECIFICATIONS, ...LANGUAGE, ...COMMANDS, ...FLAGS, ...SCRIPTS];
