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

/** Half of the code, which every start would otherwise read. Each becomes a script of its own. */
const LARGE_AND_RARE = [
  "@aws-sdk/client-s3",
  "@aws-sdk/credential-provider-web-identity",
  "cephes",
  "re2js",
  "undici",
  "yaml",
];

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

/** A script, since Node 20 can keep compiled code for those and not for modules. The launcher runs it. */
async function buildScript(name, entryPoint, plugins) {
  const { metafile, outputFiles } = await build({
    ...asScript,
    entryPoints: { [name]: entryPoint },
    entryNames: "[name]-[hash]",
    define: scriptPlace,
    plugins,
    write: false,
  });
  // It is read as ASCII, which is fastest. esbuild escapes all else but regular expressions.
  const [{ path, text }] = outputFiles;
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const ascii = text.replaceAll(/[\u0080-\uffff]/g, escaped);
  writeFileSync(path, `(function (module, exports, require, __filename, __dirname) {${ascii}})`);
  return { metafile, file: basename(path) };
}

const apart = new Map();
for (const name of LARGE_AND_RARE) apart.set(name, await buildScript(basename(name), name));

const leaveApart = {
  name: "leave-apart",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, ({ path }) =>
      apart.has(path) ? { path: `./${apart.get(path).file}`, external: true } : undefined,
    );
  },
};

const command = await buildScript("cli", "./commands/index.ts", [trimOclif, inlineLevel, leaveApart]);

const launcher = await build({
  ...asScript,
  entryPoints: ["commands/launch.ts"],
  define: { ...scriptPlace, BUNDLE_NAME: JSON.stringify(command.file) },
});

const page = await buildPage(root, outdir);

const outputs = Object.assign(
  {},
  ...[library, command, ...apart.values(), launcher, page].map(({ metafile }) => metafile.outputs),
);
writeLicences({ outputs }, root, join(outdir, "LICENSES.txt"));

// Clearing up afterwards keeps dist/ usable while it is rebuilt.
for (const name of readdirSync(outdir)) {
  const isStale = /\.c?js$/.test(name) && !(`dist/${name}` in outputs);
  if (isStale || name === "compiled") rmSync(join(outdir, name), { recursive: true });
}
