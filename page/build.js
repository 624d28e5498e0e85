// Makes the types of the results, and bundles the page into the Python package.
// With --check it writes nothing, and fails if a file is stale.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { compile } from "json-schema-to-typescript";

const checking = process.argv.includes("--check");
const NOTICE = "/* Generated from page/ by `npm run build`. Do not edit. */";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const schema = JSON.parse(execFileSync("python", [here("schema.py")], { encoding: "utf8" }));
const types = {
  path: here("src/results.d.ts"),
  text: await compile(schema, "Sent", {
    additionalProperties: false,
    bannerComment: "/* Generated from pibe_mcp/results by `npm run build`. Do not edit. */",
  }),
};
if (!checking) writeFileSync(types.path, types.text);

// Not minified, so that a stack trace in a bug report can be read.
const { outputFiles = [] } = await build({
  absWorkingDir: here("."),
  entryPoints: ["src/page.ts", "src/app.ts"],
  entryNames: "[name]",
  outdir: "../pibe_mcp/web/static",
  bundle: true,
  format: "esm",
  target: ["chrome125", "firefox126", "safari17.5"],
  banner: { js: NOTICE, css: NOTICE },
  write: false,
});
// Both entries import the same styles.
const bundles = outputFiles.filter(({ path }) => !path.endsWith("app.css"));
if (!checking) for (const { path, text } of bundles) writeFileSync(path, text);

for (const { path, text } of [types, ...bundles]) {
  if (existsSync(path) && readFileSync(path, "utf8") === text) continue;
  console.error(`${path} is stale. Run \`npm run build\` in page/, and commit the result.`);
  process.exitCode = 1;
}
