import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import type { Context } from "hono";
import { breathe, HOUR } from "../lib/time.ts";
import { tooLarge } from "./failures.ts";

const ROWS_PER_STEP = 1000;

export function asDownload(name: string): { "content-disposition": string } {
  const encoded = encodeURIComponent(name.toWellFormed()).replace(
    /['()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
  return { "content-disposition": `attachment; filename*=UTF-8''${encoded}` };
}

/** With a byte order mark, for Excel to read Chinese by, and with no text that a spreadsheet would take for a formula. */
export async function csv(
  context: Context,
  name: string,
  rows: (string | number | undefined)[][],
  redact: (cell: string) => string,
): Promise<Response> {
  const inert = (cell: string): string => (/^[\s\p{Cf}]*[-=+@＝＋－＠]|^[\t\r]/u.test(cell) ? `'${cell}` : cell);
  let text = "";
  for (let start = 0; start < rows.length; start += ROWS_PER_STEP) {
    await breathe();
    text += stringify(rows.slice(start, start + ROWS_PER_STEP), {
      bom: !start,
      quoted_string: true,
      record_delimiter: "windows",
      cast: { string: (cell) => inert(redact(cell)) },
    });
  }
  return context.body(text, 200, { "content-type": "text/csv; charset=utf-8", ...asDownload(name) });
}

/** Refuses before the body is touched, so that the rest is drained and the sender gets to read why. */
export function checkLength({ req }: Context, maxBytes: number): void {
  if (Number(req.header("content-length")) > maxBytes) throw tooLarge(maxBytes);
}

/** A request's body, which fails as soon as it is known to be over the limit. */
export async function* bodyWithin(context: Context, maxBytes: number): AsyncGenerator<Uint8Array> {
  checkLength(context, maxBytes);
  let size = 0;
  for await (const chunk of context.req.raw.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge(maxBytes);
    yield chunk;
  }
}

/** Removes what a crash left behind. A newer file may be that of another process, which shares the folder. */
export async function sweepUploads(folder: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const changedAt = (await stat(join(folder, name)).catch(() => undefined))?.mtimeMs ?? 0;
    if (changedAt < Date.now() - 2 * HOUR) await rm(join(folder, name), { force: true });
  }
}
