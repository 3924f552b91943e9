// Bundles the executable and the plugin API into dist/.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { brotliCompressSync, constants } from "node:zlib";
import { build } from "esbuild";
import { writeNotices } from "./notices.mjs";

// All packages are bundled but the dependencies: the native SQLite driver, and E2B, which loads undici by name.
// These two are dependencies only for the plugin API's types.
const FOR_TYPES = ["kysely", "zod"];

const { dependencies, version } = JSON.parse(readFileSync("package.json", "utf8"));

// Exporting all of zod to plugins would make every start load its messages in fifty languages.
const englishZod = {
  name: "english-zod",
  setup: ({ onLoad }) =>
    onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: 'export { default as en } from "./en.js";' })),
};

rmSync("dist", { recursive: true, force: true });

const { metafile } = await build({
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20",
  outdir: "dist",
  logLevel: "warning",
  entryPoints: {
    skald: "src/cli/main.ts",
    plugin: "src/plugin.ts",
    // Started by their paths, so they keep their names and lie beside the chunks.
    "local-model": "src/models/local/worker/main.ts",
    "document-parser": "src/lib/text/document-parser.js",
    "embedding-worker": "plugins/memory/meaning/local/embedding-worker.js",
    "document-watchdog": "src/lib/text/document-watchdog.js",
  },
  external: Object.keys(dependencies).filter((name) => !FOR_TYPES.includes(name)),
  metafile: true,
  // Also makes outside plugins share the error classes with the runtime.
  splitting: true,
  // Its default entry is UMD, whose require() calls a bundler cannot follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  plugins: [englishZod],
  minifyWhitespace: true,
  minifySyntax: true,
  define: { SKALD_VERSION: JSON.stringify(version) },
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
});
chmodSync("dist/skald.js", 0o755);
writeNotices(metafile, "dist/NOTICES.txt");
await import("./build-web.mjs");

// Adobe's character maps, with their licence. They are all that the PDF parser needs of a package of 41 MB.
cpSync("node_modules/pdfjs-cmaps/cmaps", "dist/cmaps", { recursive: true });

// The reader of office files, with its licence. Compressed, it takes a third of the room.
const anydoc = "node_modules/@firecrawl/anydoc-wasm";
const params = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 24 };
cpSync(`${anydoc}/LICENSE`, "dist/anydoc/LICENSE");
writeFileSync(
  "dist/anydoc/anydoc.wasm.br",
  brotliCompressSync(readFileSync(`${anydoc}/anydoc_wasm_bg.wasm`), { params }),
);

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], { stdio: "inherit" });
