// Bundles the executable and the plugin API into dist/.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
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

// Modules share a chunk if the same entries reach them. With each late part reaching all of the core, a start loads a
// few files and not forty.
const wholeCore = {
  name: "whole-core",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) =>
      kind === "dynamic-import" ? { path: resolve(resolveDir, path), namespace: "late" } : undefined,
    );
    onLoad({ filter: /./, namespace: "late" }, ({ path }) => ({
      contents: `import "./src/cli/start.ts"; export * from ${JSON.stringify(path)};`,
      resolveDir: ".",
    }));
  },
};

/** WebAssembly without the names of its functions, which only stack traces use. Matrix's take 3 MB, and are held twice. */
function withoutNames(wasm) {
  const kept = [wasm.subarray(0, 8)];
  for (let start = 8, end; start < wasm.length; start = end) {
    // A section is its kind, its size in seven bits to a byte, and its content.
    let [at, size] = [start + 1, 0];
    do size += (wasm[at] & 0x7f) * 128 ** (at - start - 1);
    while (wasm[at++] & 0x80);
    end = at + size;
    if (wasm[start] !== 0 || wasm.toString("latin1", at, at + 5) !== "\x04name") kept.push(wasm.subarray(start, end));
  }
  return Buffer.concat(kept);
}

// Its own entry reads the WebAssembly from its package, which is not installed with ours.
const olm = "node_modules/@matrix-org/matrix-sdk-crypto-wasm";
const olmWasm = withoutNames(readFileSync(`${olm}/pkg/matrix_sdk_crypto_wasm_bg.wasm`));
const compressedOlm = {
  name: "compressed-olm",
  setup: ({ onLoad }) =>
    onLoad({ filter: /matrix-sdk-crypto-wasm.node\.mjs$/ }, () => ({
      contents: `
        import { readFileSync } from "node:fs";
        import { brotliDecompressSync } from "node:zlib";
        import * as bindings from "./pkg/matrix_sdk_crypto_wasm_bg.js";
        export * from "./pkg/matrix_sdk_crypto_wasm_bg.js";
        let loading;
        async function load() {
          const packed = readFileSync(new URL("matrix/crypto.wasm.br", import.meta.url));
          // In one piece, since small ones would stay resident.
          const bytes = brotliDecompressSync(packed, { chunkSize: ${olmWasm.length + 1} });
          const { instance } = await WebAssembly.instantiate(bytes, { "./matrix_sdk_crypto_wasm_bg.js": bindings });
          bindings.__wbg_set_wasm(instance.exports);
          instance.exports.__wbindgen_start();
        }
        export const initAsync = () => (loading ??= load());`,
    })),
};

rmSync("dist", { recursive: true, force: true });

const options = {
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20",
  outdir: "dist",
  logLevel: "warning",
  external: Object.keys(dependencies).filter((name) => !FOR_TYPES.includes(name)),
  metafile: true,
  // Also makes outside plugins share the error classes with the runtime.
  splitting: true,
  alias: {
    // Its default entry is UMD, whose require() calls a bundler cannot follow.
    "jsonc-parser": "jsonc-parser/lib/esm/main.js",
    // Its entry for Node is CommonJS, which would give a dynamic import none of its names.
    yaml: "./node_modules/yaml/browser/index.js",
  },
  minifyWhitespace: true,
  minifySyntax: true,
  define: { SKALD_VERSION: JSON.stringify(version) },
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
};

const bundles = await Promise.all([
  build({
    ...options,
    entryPoints: { skald: "src/cli/main.ts", plugin: "src/plugin.ts" },
    plugins: [englishZod, compressedOlm, wholeCore],
  }),
  // Started by their paths, so they keep their names and lie beside the chunks.
  build({
    ...options,
    entryPoints: {
      "local-model": "src/models/local/worker/main.ts",
      "document-parser": "src/lib/text/document-parser.js",
      "embedding-worker": "plugins/memory/meaning/local/embedding-worker.js",
      "search-merge-worker": "src/store/search-merge-worker.js",
      "document-watchdog": "src/lib/text/document-watchdog.js",
    },
    chunkNames: "worker-[name]-[hash]",
    plugins: [englishZod],
  }),
]);
chmodSync("dist/skald.js", 0o755);
writeNotices({ inputs: Object.assign({}, ...bundles.map(({ metafile }) => metafile.inputs)) }, "dist/NOTICES.txt");
await import("./build-web.mjs");

// Adobe's character maps, with their licence. They are all that the PDF parser needs of a package of 41 MB.
cpSync("node_modules/pdfjs-cmaps/cmaps", "dist/cmaps", { recursive: true });

/** Compressed, WebAssembly takes a third of the room. Its licence goes with it. */
function shipWasm(folder, wasm, to) {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 24 };
  cpSync(`${folder}/LICENSE`, `${dirname(to)}/LICENSE`);
  writeFileSync(to, brotliCompressSync(wasm, { params }));
}

// The reader of office files, and Matrix's encryption.
const anydoc = "node_modules/@firecrawl/anydoc-wasm";
shipWasm(anydoc, readFileSync(`${anydoc}/anydoc_wasm_bg.wasm`), "dist/anydoc/anydoc.wasm.br");
shipWasm(olm, olmWasm, "dist/matrix/crypto.wasm.br");

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], { stdio: "inherit" });
