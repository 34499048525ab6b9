import { readFileSync } from "node:fs";
import { parseProviderSource } from "../../src/model/provider-source.ts";
import { installProviders } from "../../src/provider/install/install.ts";
import { locateProviders } from "../../src/provider/install/locate.ts";
import { parseLock } from "../../src/provider/install/lock-file.ts";
import { THIS_PLATFORM } from "../../src/provider/install/release.ts";
import { scratch } from "../support/cli.ts";

export const SOURCE = parseProviderSource("acme/thing");

/** Where a directory laid out as a mirror keeps a version's executable. */
export const shelved = (base, version, source = SOURCE) =>
  `${base}/${source}/${version}/${THIS_PLATFORM}/terraform-provider-thing_v${version}`;

export const contentOf = ({ location }) => readFileSync(location.path, "utf8");

/** A root that wants one provider. */
export function project(files = {}, env = {}, source = SOURCE) {
  const root = scratch(files, env);
  const progress = [];
  const options = {
    root: root.dir,
    home: root.env.PRAVO_HOME,
    env: root.env,
    onProgress: (step) => progress.push(step),
  };
  return Object.assign(root, {
    options,
    progress,
    warnings: () => progress.filter(({ kind }) => kind === "warning").map(({ message }) => message),
    locked: () => parseLock(root.read("pravo.lock.cue")).get(source),
    install: async ({ constraints, path, ...more } = {}) =>
      (await installProviders([{ source, constraints, path }], { ...options, ...more }))[0],
    locate: async (wanted = {}) => (await locateProviders([{ source, ...wanted }], options))[0],
  });
}
