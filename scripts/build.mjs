// Bundles pravo into dist/. Each `await import()` in the source becomes a chunk that loads on demand.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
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

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { cli: "commands/index.ts", index: "src/index.ts" },
  outdir,
  // Chunks lie beside the entry points, so any module finds one relative to `import.meta.url`.
  chunkNames: "[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.20",
  // Names are kept for the trace in a bug report.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  // oclif asks for the compiler only to run TypeScript sources, which is switched off.
  external: [...Object.keys(dependencies), "typescript"],
  // Bundled CommonJS libraries expect these.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
  plugins: [trimOclif],
  metafile: true,
  logLevel: "warning",
});

writeLicences(metafile, root, join(outdir, "LICENSES.txt"));

// Clearing up afterwards keeps dist/ usable while it is rebuilt.
const written = new Set(Object.keys(metafile.outputs));
for (const name of readdirSync(outdir)) {
  if (name.endsWith(".js") && !written.has(`dist/${name}`)) rmSync(join(outdir, name));
}
