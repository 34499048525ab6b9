// Paths as the user's shell spells them.
import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";

/** `$PWD` if it leads to `directory`, which it may do through symbolic links, and otherwise `directory`. */
export function logicalPath(directory: string, pwd: string | undefined): string {
  return pwd && existsSync(pwd) && realpathSync(pwd) === directory ? resolve(pwd) : directory;
}
