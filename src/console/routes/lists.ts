import { randomUUID } from "node:crypto";
import { mkdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stream } from "hono/streaming";
import * as z from "zod";
import type { ListCall } from "../../admin/lists.ts";
import { storable } from "../../lib/text/clip.ts";
import { SECOND } from "../../lib/time.ts";
import type { Api, Call } from "../api.ts";
import { Failure, worded } from "../failures.ts";
import { bodyWithin } from "../files.ts";
import type { ConsoleNeeds } from "../needs.ts";
import { list, listItem, pageOf, searching } from "../shapes.ts";

const PATH = "/chats/{chatId}/lists/{name}";
/** Each lies on the disk whole. One group has one of them at most. */
const MAX_UPLOADS = 3;
/** It also keeps a proxy from giving up on the answer. */
const PROGRESS_EVERY = SECOND / 2;

const typed = z.object({ text: z.string().max(100_000).transform(storable) });
const named = z.object({
  name: z.string().min(1).max(255).transform(storable),
  encoding: z.string().max(40).optional(),
});

function listOf({ actor, chatId, param, locale, signal }: Call): ListCall {
  return { actor, chatId, locale, signal, name: param("name") };
}

export function listRoutes(api: Api, { lists, uploads, log }: ConsoleNeeds): void {
  api.route(
    "GET /chats/{chatId}/lists",
    {
      summary: "What plugins keep for the group: history, memories, documents, tasks, skills",
      returns: z.object({ items: z.array(list) }),
    },
    async ({ actor, chatId, say }) => ({
      items: (await lists.all(actor, chatId)).map(
        ({ name, page, title, hint, search, empty, add, upload, ...can }) => ({
          name,
          page: { name: page.name, title: say(page.title) },
          title: say(title),
          hint: hint && say(hint),
          search: search && say(search),
          empty: empty && say(empty),
          can: { read: !!can.read, edit: !!can.edit, remove: !!can.remove, toggle: !!can.toggle },
          add: add && say(add.label),
          upload: upload && { ...upload, label: say(upload.label) },
        }),
      ),
    }),
  );
  api.route(`GET ${PATH}`, { summary: "Read or search one", query: searching, returns: pageOf(listItem) }, (call) =>
    lists.read(listOf(call), { ...call.query, search: storable(call.query.search).trim() }),
  );
  api.route(
    `POST ${PATH}`,
    { summary: "Add to it", body: typed, returns: z.object({ done: z.string() }) },
    async (call) => ({
      done: await lists.add(listOf(call), call.body.text),
    }),
  );
  api.route(
    `PATCH ${PATH}/{id}`,
    { summary: "Correct an item, or switch it", body: z.union([typed, z.object({ on: z.boolean() })]) },
    (call) => lists.change(listOf(call), call.param("id"), call.body),
  );
  api.route(`DELETE ${PATH}/{id}`, { summary: "Delete an item" }, (call) =>
    lists.remove(listOf(call), call.param("id")),
  );

  const uploading = new Set<number>();
  api.route(
    `POST ${PATH}/files`,
    {
      summary:
        "Upload a file to it. The answer's lines have `progress`, from 0 to 1, and the last has `done` or `error`",
      query: named,
      takesFile: true,
      returns: "application/x-ndjson",
    },
    async (call) => {
      const { context, chatId, query, locale } = call;
      const maxBytes = await lists.uploadLimit(listOf(call));
      if (uploading.has(chatId) || uploading.size >= MAX_UPLOADS) throw new Failure("busy");
      uploading.add(chatId);
      const path = join(uploads, randomUUID());
      const tidy = (): Promise<void> => rm(path, { force: true }).finally(() => uploading.delete(chatId));
      try {
        await mkdir(uploads, { recursive: true, mode: 0o700 });
        await writeFile(path, bodyWithin(context, maxBytes), { mode: 0o600 });
      } catch (error) {
        await tidy();
        throw error;
      }
      context.header("content-type", "application/x-ndjson");
      // Or nginx would hold the lines back.
      context.header("x-accel-buffering", "no");
      return stream(context, async (answer) => {
        let progress = 0;
        const reporting = setInterval(() => answer.writeln(JSON.stringify({ progress })), PROGRESS_EVERY);
        let last: object;
        try {
          const file = {
            name: query.name,
            encoding: query.encoding?.trim() || undefined,
            path,
            size: (await stat(path)).size,
          };
          const onProgress = (share: number): void => {
            progress = share;
          };
          last = { done: await lists.upload(listOf(call), file, onProgress) };
        } catch (err) {
          const { status, ...failure } = worded(err, locale);
          if (status === 500 && !call.signal.aborted) log.error({ chat: chatId, err }, "an upload failed");
          last = failure;
        }
        clearInterval(reporting);
        await tidy();
        await answer.writeln(api.stringify(last));
      });
    },
  );
}
