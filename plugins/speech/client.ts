import { type OutgoingFile, postToService, readBody, type ServiceAccess, type VoiceFormat } from "skald-bot/plugin";

export interface Recording extends OutgoingFile {
  format: VoiceFormat;
}

const MAX_BYTES = 20 * 2 ** 20;
const FORMATS: { format: VoiceFormat; name: string; start: RegExp }[] = [
  { format: "mp3", name: "speech.mp3", start: /^(ID3|\xff[\xe0-\xff])/ },
  { format: "opus", name: "speech.ogg", start: /^OggS/ },
  { format: "wav", name: "speech.wav", start: /^RIFF/ },
];

/** The recording may be in another format than the one asked for, since some servers have only one. */
export async function synthesise(
  access: ServiceAccess,
  { input, voice, format }: { input: string; voice: string; format: VoiceFormat },
  signal: AbortSignal,
): Promise<Recording> {
  const body = { model: access.model, voice, input, response_format: format };
  const response = await postToService(access, { path: "/audio/speech", body, signal });
  const bytes = await readBody(response, MAX_BYTES);
  const isText = /json|^text\//i.test(response.headers.get("content-type") ?? "");
  const found =
    FORMATS.find(({ start }) => start.test(bytes.toString("latin1", 0, 4))) ??
    FORMATS.find((known) => known.format === format && !isText);
  if (!found || !bytes.length) throw new Error("The speech service returned no recording.");
  return { format: found.format, name: found.name, bytes };
}
