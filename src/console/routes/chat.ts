import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import * as z from "zod";
import { WEB_CHAT_FILE_BYTES } from "../../api/web-chat.ts";
import { imageType } from "../../lib/image-type.ts";
import { storable } from "../../lib/text/clip.ts";
import { SECOND } from "../../lib/time.ts";
import type { Api } from "../api.ts";
import { Failure } from "../failures.ts";
import { asDownload, bodyWithin } from "../files.ts";
import type { ConsoleNeeds } from "../needs.ts";
import { chatPage } from "../shapes.ts";

const ENTRIES_SHOWN = 60;
/** Long polling, since some tunnels hold a stream of events back. This is within every proxy's patience. */
const LONGEST_WAIT = 20 * SECOND;

const said = z
  .object({
    text: z.string().max(50_000).transform(storable).default(""),
    files: z.array(z.string().transform(storable)).max(10).default([]),
  })
  .refine(({ text, files }) => text.trim() || files.length, "give a text or a file");

export function chatRoutes(api: Api, { webChat }: ConsoleNeeds): void {
  api.route(
    "GET /chat",
    {
      summary: "The chat page. Given the version that you have, it waits for another",
      query: z.object({ version: z.string().optional() }),
      returns: chatPage,
    },
    async ({ actor, query, signal }) => {
      const chat = webChat.open(actor);
      for (const until = Date.now() + LONGEST_WAIT; ; await chat.changed(signal)) {
        const items = await chat.transcript.latest(ENTRIES_SHOWN);
        const version = createHash("sha256").update(JSON.stringify(items)).digest("base64url").slice(0, 16);
        if (version !== query.version || signal.aborted || Date.now() > until) return { version, items };
      }
    },
  );
  api.route("POST /chat", { summary: "Say something to the bot", body: said }, async ({ actor, body }) => {
    if (!(await webChat.open(actor).say(body.text.trim(), body.files))) throw new Failure("not_found");
  });
  api.route("DELETE /chat", { summary: "Erase the page, and all that the bot keeps of it" }, ({ actor }) =>
    webChat.clear(actor),
  );
  api.route(
    "POST /chat/presses",
    {
      summary: "Press one of its buttons",
      body: z.object({ id: z.string().max(100).transform(storable), data: z.string().max(64).transform(storable) }),
      returns: z.object({ toast: z.string().optional() }),
    },
    async ({ actor, body, signal }) => ({ toast: await webChat.open(actor).press(body.id, body.data, signal) }),
  );
  api.route(
    "POST /chat/files",
    {
      summary: "Upload a file of up to 20 MB for the next message",
      query: z.object({ name: z.string().min(1).max(255) }),
      takesFile: true,
      returns: z.object({ id: z.string() }),
    },
    async ({ actor, query, context }) => {
      const chat = webChat.open(actor);
      return {
        id: await chat.upload({
          name: storable(query.name),
          bytes: await buffer(bodyWithin(context, WEB_CHAT_FILE_BYTES)),
        }),
      };
    },
  );
  api.route(
    "GET /chat/files/{id}",
    { summary: "One of its files", returns: "application/octet-stream" },
    async ({ actor, param, context }) => {
      const file = await webChat.open(actor).transcript.file(param("id"));
      if (!file) throw new Failure("not_found");
      // Only what is a picture by its bytes is shown. Anything else could be a page.
      const type = imageType(file.bytes);
      return context.body(
        new Uint8Array(file.bytes),
        200,
        type ? { "content-type": type } : { "content-type": "application/octet-stream", ...asDownload(file.name) },
      );
    },
  );
}
