import {
  closeSync,
  fsyncSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";

/** Such as `ENOENT` or `LEVEL_LOCKED`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** Undefined if `read` finds no such file. */
export function ifPresent<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

export function readIfPresent(path: string): Buffer | undefined {
  return ifPresent(() => readFileSync(path));
}

export function namesIn(directory: string): string[] {
  return ifPresent(() => readdirSync(directory)) ?? [];
}

export function writeFile(path: string, content: string | Uint8Array): void {
  writeFileSync(path, content, { mode: 0o600 });
}

/** Readers see the old content or the new, never a part. Writers must exclude each other. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  writeFile(`${path}~`, content);
  renameSync(`${path}~`, path);
}

export function remove(path: string): void {
  rmSync(path, { recursive: true, force: true });
}

/** Makes the renames in a directory durable. */
export function syncDirectory(path: string): void {
  if (process.platform === "win32") return;
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined for text that is not a JSON object. */
export function parseFields(text: string): Readonly<Record<string, unknown>> | undefined {
  try {
    const parsed: unknown = JSON.parse(text);
    return typeof parsed === "object" && parsed !== null ? (parsed as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}
