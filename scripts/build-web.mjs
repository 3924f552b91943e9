// Bundles the console's pages into dist/web. Every address in them is relative, so they work under any sub-path.
import { writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { writeNotices } from "./notices.mjs";

const { metafile } = await build({
  entryPoints: { app: "web/main.tsx", style: "web/styles/index.css", icon: "web/icon.svg" },
  outdir: "dist/web",
  entryNames: "[name]-[hash]",
  bundle: true,
  splitting: true,
  minify: true,
  metafile: true,
  format: "esm",
  charset: "utf8",
  target: ["chrome100", "safari16", "firefox110"],
  loader: { ".svg": "copy" },
  alias: { react: "preact/compat", "react-dom": "preact/compat" },
  logLevel: "warning",
});

writeNotices(metafile, "dist/NOTICES-console.txt");

const built = (start) =>
  Object.keys(metafile.outputs)
    .map((path) => basename(path))
    .find((name) => name.startsWith(`${start}-`));

writeFileSync(
  "dist/web/index.html",
  `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<title>Skald</title>
<link rel="icon" href="${built("icon")}">
<link rel="stylesheet" href="${built("style")}">
<script type="module" src="${built("app")}"></script>
<div id="root"><p class="unloaded">Skald is loading. If this stays, turn JavaScript on, and end the address with a slash.<br><span lang="zh-CN">正在加载。如果一直停在这里，请启用 JavaScript，并确认地址以斜杠结尾。</span></p></div>
</html>
`,
);
