// Tells a state's directory from any other by what its files hold, since `log` and `meta.json` are common names.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { checkpointsAmong } from "../checkpoint-files.ts";
import { codeOf, namesIn, parseFields } from "../files.ts";
import { LogError } from "../log.ts";
import { dataFiles } from "./database-files.ts";
import { isTicket } from "./tickets.ts";

/** The files of the JSON projection that carry a checksum and a fixed name. */
const CHECKSUMMED = [".projected", ".recovery"];
const CHECKSUM = /"checksum": "[\w-]{43}"\n\}\n$/;
/** The key of an event, or of its name. LevelDB compresses tables, but not its manifest or its recent writes. */
const LOG_KEY = /e:\d{12}|n:\d{8}T\d{6}Z-[0-9a-f]{6}|n:[0-9a-f]{6}\/\d/;

/** True if a state or the remains of one are there, false if there is room for one. Reads only. */
export function holdsState(path: string): boolean {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory() === false) throw notAState("it is a file");
  const occupants = namesIn(path).filter((name) => takesRoom(path, name));
  if (occupants.length === 0) return false;
  if (SIGNS.some((isThere) => isThere(path))) return true;
  throw notAState(`it holds other files, such as ${occupants[0]}`);
}

/** Whether a whole state is there. Unlike `holdsState`, it may be asked of any directory. */
export function isState(path: string): boolean {
  return isMeta(textAt(path, "meta.json"));
}

function notAState(reason: string): LogError {
  return new LogError("foreign", reason);
}

/** A creation that failed leaves the queue and a `.gitignore`, whose files are empty for a moment. */
function takesRoom(path: string, name: string): boolean {
  if (name === "queue") return tickets(path)?.some((text) => text !== "") ?? true;
  // Rules of the user's own would let git take the secrets.
  if (name === ".gitignore") return /\S/.test(textAt(path, name)) && !/^\*\r?$/m.test(textAt(path, name));
  return name === ".git" || CHECKSUMMED.includes(name) || !(name.startsWith(".") || name === "lost+found");
}

/** Damage may have taken any of these. Whoever creates a state holds a ticket until `meta.json` is there. */
const SIGNS: readonly ((path: string) => boolean)[] = [
  (path) => tickets(path)?.some(isTicket) === true,
  isState,
  (path) => CHECKSUMMED.some((name) => CHECKSUM.test(textAt(path, name))),
  (path) => checkpointsAmong(unlessOther(() => namesIn(join(path, "checkpoints"))) ?? []).length > 0,
  (path) => ["log", "log.ready"].some((name) => isLog(join(path, name))),
];

function isMeta(text: string): boolean {
  const { format, lineage, edition } = parseFields(text) ?? {};
  return typeof format === "number" && typeof lineage === "string" && typeof edition === "number";
}

/** Opening a database changes it, and this one may be another program's. */
function isLog(database: string): boolean {
  const names = unlessOther(() => dataFiles(database)) ?? [];
  return (
    names.some((name) => name.startsWith("MANIFEST")) &&
    names.some((name) => /^MANIFEST|\.log$/.test(name) && LOG_KEY.test(textAt(database, name)))
  );
}

/** The text of each numbered file in the queue, and the name of any other. */
function tickets(path: string): string[] | undefined {
  const queue = join(path, "queue");
  return unlessOther(() => namesIn(queue).map((name) => (/^\d+$/.test(name) ? textAt(queue, name) : name)));
}

function textAt(...steps: readonly string[]): string {
  return unlessOther(() => readFileSync(join(...steps), "latin1")) ?? "";
}

/** Undefined if the path is missing, or is a file in place of a directory or the reverse. */
function unlessOther<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}
