// Bundles the page into the Python package. With --check it writes nothing, and fails if a bundle is stale.

import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const checking = process.argv.includes("--check");
const NOTICE = "/* Generated from page/ by `npm run build`. Do not edit. */";

// Not minified, so that a stack trace in a bug report can be read.
const { outputFiles = [] } = await build({
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  entryPoints: ["src/page.ts", "src/app.ts", "styles/page.css"],
  entryNames: "[name]",
  outdir: "../pibe_mcp/web/static",
  bundle: true,
  format: "esm",
  target: ["chrome125", "firefox126", "safari17.5"],
  banner: { js: NOTICE, css: NOTICE },
  write: !checking,
});

for (const { path, text } of outputFiles) {
  if (existsSync(path) && readFileSync(path, "utf8") === text) continue;
  console.error(`${path} is stale. Run \`npm run build\` in page/, and commit the result.`);
  process.exitCode = 1;
}
