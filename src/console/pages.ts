// The built pages. Only the files that are there at the start can be asked for, so no path leads anywhere else.
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Hono } from "hono";
import { getMimeType } from "hono/utils/mime";

/** Beside the bundle, or as seen from the source. */
const FOLDERS = ["web", "../../dist/web"].map((path) => fileURLToPath(new URL(path, import.meta.url)));

export async function servePages(app: Pick<Hono, "get">): Promise<void> {
  const folder = FOLDERS.find(existsSync);
  if (!folder) throw new Error("The console's pages are not built. Run `npm run build`.");
  for (const name of await readdir(folder)) {
    const isFront = name === "index.html";
    // Every other name holds a hash of its file, so an update cannot meet a stale one.
    const headers = {
      "content-type": getMimeType(name) ?? "text/plain",
      "cache-control": isFront ? "no-cache" : "public, max-age=31536000, immutable",
    };
    const bytes = new Uint8Array(await readFile(join(folder, name)));
    app.get(isFront ? "/" : `/${name}`, (context) => context.body(bytes, 200, headers));
  }
}
