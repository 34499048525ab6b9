import { constants, definePackage, fail, func, predicate, show } from "../define.ts";
import { refine, string, strings } from "../parameters.ts";
import { matchPath } from "./match.ts";
import { PathSystem } from "./system.ts";

const SYSTEMS =
  "unix windows plan9 aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd solaris zos".split(
    " ",
  );

const requiredSystem = refine(string, (name) =>
  SYSTEMS.includes(name)
    ? new PathSystem(name)
    : fail(`cannot use ${show(name)} as ${SYSTEMS.map(show).join(" | ")}`),
);
const system = { ...requiredSystem, fallback: "unix" };

function base(path: string, os: PathSystem): string {
  if (path === "") return ".";
  const names = os.toSlash(path).split("/");
  const trimmed = names.slice(0, names.findLastIndex((name) => name !== "") + 1).join("/");
  return os.split(trimmed)[1] || os.separator;
}

function directory(path: string, os: PathSystem): string {
  const volume = os.volume(path);
  const rest = os.clean(os.split(path)[0].slice(volume.length));
  return rest === "." && volume.length > 2 ? volume : volume + rest;
}

function relative(from: string, to: string, os: PathSystem): string {
  const same = (a = "", b = ""): boolean => (os.windows ? a.toLowerCase() === b.toLowerCase() : a === b);
  const parts = (path: string): { root: string; names: string[] } => {
    const local = os.local(os.clean(path));
    const root = os.volume(path) + (local.startsWith("/") || local === "" ? "/" : "");
    return { root, names: local.split("/").filter((name) => name !== "") };
  };
  const start = parts(from);
  if (start.names[0] === ".") start.names.pop();
  const end = parts(to);
  let shared = 0;
  while (shared < start.names.length && same(start.names[shared], end.names[shared])) shared++;
  if (!same(start.root, end.root) || start.names[shared] === "..") {
    fail(`Rel: can't make ${to} relative to ${from}`);
  }
  return [...start.names.slice(shared).map(() => ".."), ...end.names.slice(shared)].join(os.separator) || ".";
}

function splitList(list: string, os: PathSystem): string[] {
  if (list === "") return [];
  if (!os.windows) return list.split(os.listSeparator);
  // Quotes protect a separator, and are dropped.
  return [...`${list};`.matchAll(/((?:[^";]|"[^"]*(?:"|(?=;$)))*);/g)].map(([, path = ""]) =>
    path.replaceAll('"', ""),
  );
}

export const members = definePackage({
  ...constants({ Unix: "unix", Windows: "windows", Plan9: "plan9" }),
  Base: func([string, system], base),
  Dir: func([string, system], directory),
  Ext: func([string, system], (path, os) => /\.[^./]*$/.exec(os.toSlash(path))?.[0] ?? ""),
  Split: func([string, system], (path, os) => os.split(path)),
  Clean: func([string, system], (path, os) => os.clean(path)),
  Join: func([strings, system], (elements, os) => os.join(elements)),
  Resolve: func([string, string, system], (from, path, os) =>
    os.isAbsolute(path) ? os.clean(path) : os.join([os.clean(from), path]),
  ),
  Rel: func([string, string, system], relative),
  IsAbs: predicate([string, system], (path, os) => os.isAbsolute(path)),
  Match: predicate([string, string, system], matchPath),
  VolumeName: func([string, { ...system, fallback: "windows" }], (path, os) => os.volume(path)),
  SplitList: func([string, requiredSystem], splitList),
  ToSlash: func([string, requiredSystem], (path, os) => os.toSlash(path)),
  FromSlash: func([string, requiredSystem], (path, os) => os.fromSlash(path)),
});
