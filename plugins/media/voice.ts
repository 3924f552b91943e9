import { type Attachment, callService, type Scope, type Service } from "skald-bot/plugin";
import * as z from "zod";

/** Transcription is billed by the minute. The size is a second bound, since a sender can misstate the length. */
const MAX_MINUTES = 15;
const MAX_MB = 15;

export function isAudio({ kind, mimeType = "" }: Attachment): boolean {
  return kind === "voice" || kind === "audio" || (kind === "document" && mimeType.startsWith("audio/"));
}

export async function transcribe(service: Service, attachment: Attachment, scope: Scope): Promise<string> {
  const { seconds = 0, size = 0, mimeType, name } = attachment;
  if (seconds > MAX_MINUTES * 60 || size > MAX_MB * 2 ** 20)
    throw new Error(`it is longer than ${MAX_MINUTES} minutes or larger than ${MAX_MB} MB.`);
  const { signal } = scope;
  const bytes = await scope.chat.download(attachment, signal);
  // Servers tell the format by the extension, and know Ogg files by only one of theirs.
  const extension =
    /\.([a-z\d]{2,4})$/i
      .exec(name)?.[1]
      ?.toLowerCase()
      .replace(/^(oga|opus)$/, "ogg") ?? "mp3";
  const { text } = await scope.use(service, (access) => {
    const body = new FormData();
    body.set("model", access.model ?? "");
    body.set("file", new Blob([new Uint8Array(bytes)], { type: mimeType }), `audio.${extension}`);
    return callService(access, { path: "/audio/transcriptions", body, answer: z.object({ text: z.string() }), signal });
  });
  return text.trim() || "(no speech)";
}
