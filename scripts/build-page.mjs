// Bundles the page of `pravo serve` into dist/page/.
import { join } from "node:path";
import { build } from "esbuild";

export function buildPage(root, outdir) {
  return build({
    absWorkingDir: root,
    entryPoints: ["page.tsx", "page.css", "index.html", "icon.svg"].map((name) => `src/viewer/page/${name}`),
    outdir: join(outdir, "page"),
    loader: { ".html": "copy", ".svg": "copy" },
    bundle: true,
    format: "esm",
    target: ["chrome123", "firefox128", "safari17.5"],
    minify: true,
    legalComments: "none",
    metafile: true,
    logLevel: "warning",
  });
}
