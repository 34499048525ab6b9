/** How one operating system spells paths. Nothing here looks at a disk. */
export class PathSystem {
  readonly windows: boolean;
  readonly separator: string;
  readonly listSeparator: string;

  constructor(name: string) {
    this.windows = name === "windows";
    this.separator = this.windows ? "\\" : "/";
    this.listSeparator = this.windows ? ";" : name === "plan9" ? "\0" : ":";
  }

  toSlash(path: string): string {
    return path.replaceAll(this.separator, "/");
  }

  fromSlash(path: string): string {
    return path.replaceAll("/", this.separator);
  }

  /** A drive (`c:`) or a share (`\\host\share`). */
  volume(path: string): string {
    return this.windows
      ? (/^(?:[a-z]:|[\\/]{2}[^\\/.][^\\/]*[\\/][^\\/.][^\\/]*)/i.exec(path)?.[0] ?? "")
      : "";
  }

  /** What follows the volume, with forward slashes. */
  local(path: string): string {
    return this.toSlash(path.slice(this.volume(path).length));
  }

  isAbsolute(path: string): boolean {
    if (!this.windows) return path.startsWith("/") || (this.listSeparator === "\0" && path.startsWith("#"));
    if (/^(?:con|prn|aux|nul|com[1-9]|lpt[1-9])$/i.test(path)) return true;
    return this.volume(path) !== "" && this.local(path).startsWith("/");
  }

  /** Up to and with the last separator, and the rest. */
  split(path: string): [string, string] {
    const at = this.volume(path).length + this.local(path).lastIndexOf("/") + 1;
    return [path.slice(0, at), path.slice(at)];
  }

  clean(path: string): string {
    const volume = this.volume(path);
    const local = this.local(path);
    if (local === "" && volume.length > 2) return this.fromSlash(volume);
    const root = local.startsWith("/") ? "/" : "";
    const names: string[] = [];
    for (const name of local.split("/")) {
      if (name === ".." && names.length > 0 && names.at(-1) !== "..") names.pop();
      else if (name !== "" && name !== "." && !(name === ".." && root)) names.push(name);
    }
    return this.fromSlash(volume + (root + names.join("/") || "."));
  }

  join(elements: readonly string[]): string {
    const [first, ...rest] = elements.filter((element) => element !== "");
    if (first === undefined) return "";
    if (this.windows && /^.:$/.test(first)) return this.clean(first + rest.join("/"));
    const joined = this.clean([first, ...rest].join("/"));
    // Joining must not make a share out of parts that name none.
    const madeShare = this.volume(joined).length > 2 && this.volume(this.clean(first)).length <= 2;
    if (!madeShare) return joined;
    const head = this.clean(first);
    return head + (head.endsWith(this.separator) ? "" : this.separator) + this.clean(rest.join("/"));
  }
}
