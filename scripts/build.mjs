// Bundles the command and the library into dist/. In both, what `await import()` names is run on demand.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { buildPage } from "./build-page.mjs";
import { writeLicences } from "./licences.mjs";

const root = join(import.meta.dirname, "..");
const outdir = join(root, "dist");
const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

/**
 * oclif loads these on every start, for what pravo does not use: plugins, finding commands by glob, rc files,
 * templates and its own check of Node's version. They are a quarter of the code that `--help` loads.
 */
const UNUSED_BY_OCLIF = /^(minimatch|tinyglobby|lilconfig|ejs|semver)$/;

const trimOclif = {
  name: "trim-oclif",
  setup(bundler) {
    bundler.onResolve({ filter: UNUSED_BY_OCLIF }, ({ path, importer }) =>
      /@oclif[\\/]core/.test(importer) ? { path, namespace: "unused" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "" }));
  },
};

/**
 * Finding and compiling the thirty files of `level` is most of the cost of opening a state, so the command takes
 * only its native part from node_modules. The package carries that with it, so the two are of one version.
 */
const inlineLevel = {
  name: "inline-level",
  setup(bundler) {
    bundler.onResolve({ filter: /^level$/ }, ({ kind }) =>
      kind === "dynamic-import" ? { path: createRequire(import.meta.url).resolve("level") } : undefined,
    );
    bundler.onLoad({ filter: /classic-level[\\/]binding\.js$/ }, () => ({
      contents: `const { createRequire } = require("node:module");
        module.exports = createRequire(require.resolve("level"))("classic-level/binding.js");`,
    }));
  },
};

const common = {
  absWorkingDir: root,
  outdir,
  bundle: true,
  platform: "node",
  target: "node20.20",
  // Names are kept for the trace in a bug report.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  // oclif asks for the compiler only to run TypeScript sources, which is switched off.
  external: [...Object.keys(dependencies), "typescript"],
  metafile: true,
  logLevel: "warning",
};

const asScript = {
  ...common,
  format: "cjs",
  outExtension: { ".js": ".cjs" },
  supported: { "dynamic-import": false },
  // Libraries' notices are in LICENSES.txt.
  legalComments: "none",
  banner: { js: '"use strict";const __url=require("node:url").pathToFileURL(__filename).href;' },
};
const scriptPlace = {
  "import.meta.dirname": "__dirname",
  "import.meta.filename": "__filename",
  "import.meta.url": "__url",
};

const library = await build({
  ...common,
  entryPoints: ["src/index.ts"],
  // Chunks lie beside the entry point, so any module finds a file relative to `import.meta.dirname`.
  chunkNames: "[name]-[hash]",
  splitting: true,
  format: "esm",
  // Bundled CommonJS libraries expect these.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
});

// One script, since Node 20 can keep compiled code for scripts and not for modules.
const command = await build({
  ...asScript,
  entryPoints: { cli: "commands/index.ts" },
  entryNames: "[name]-[hash]",
  define: scriptPlace,
  plugins: [trimOclif, inlineLevel],
  write: false,
});

// It is read as ASCII, which is fastest. esbuild escapes all else but regular expressions.
const [{ path, text }] = command.outputFiles;
const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
writeFileSync(path, text.replaceAll(/[\u0080-\uffff]/g, escaped));

const launcher = await build({
  ...asScript,
  entryPoints: ["commands/launch.ts"],
  define: { ...scriptPlace, BUNDLE_NAME: JSON.stringify(basename(path)) },
});

const page = await buildPage(root, outdir);

const outputs = Object.assign(
  {},
  ...[library, command, launcher, page].map(({ metafile }) => metafile.outputs),
);
writeLicences({ outputs }, root, join(outdir, "LICENSES.txt"));

// Clearing up afterwards keeps dist/ usable while it is rebuilt.
for (const name of readdirSync(outdir)) {
  const isStale = /\.c?js$/.test(name) && !(`dist/${name}` in outputs);
  if (isStale || name === "compiled") rmSync(join(outdir, name), { recursive: true });
}
