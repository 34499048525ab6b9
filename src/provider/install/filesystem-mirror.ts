import { join } from "node:path";
import { namesIn, sha256OfFile, statOf } from "./files.ts";
import type { Origin } from "./origin.ts";
import { packagesIn, shelvesOf, unpackedVersions } from "./package.ts";
import { archiveName } from "./release.ts";

/** Directories that hold, under `HOST/NS/TYPE/`, either `VERSION/OS_ARCH/` or a release's zip file. */
export function filesystemMirror(bases: readonly string[]): Origin {
  return {
    nameFor: () => bases.join(", "),

    async versions(source, platform) {
      const packed = shelvesOf(bases, source)
        .flatMap(namesIn)
        .flatMap((name) => {
          const version = name.split("_").at(-3) ?? "";
          return name === archiveName({ source, version, platform }) ? [version] : [];
        });
      return [...unpackedVersions(bases, source, platform), ...packed];
    },

    async fetch(release) {
      // An archive comes first because it can be checked against either kind of hash.
      const archive = shelvesOf(bases, release.source)
        .map((shelf) => join(shelf, archiveName(release)))
        .find((path) => statOf(path)?.isFile());
      if (archive) return { kind: "archive", path: archive, hash: `sha256:${await sha256OfFile(archive)}` };
      const [path] = packagesIn(bases, release);
      return path === undefined ? undefined : { kind: "directory", path };
    },
  };
}
