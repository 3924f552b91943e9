// Adding and removing a chat's resources.
import { readFile } from "node:fs/promises";
import { setImmediate as breathe } from "node:timers/promises";
import {
  type Attachment,
  type Chat,
  type Command,
  clip,
  decodeText,
  EncodingError,
  type Label,
  type Locale,
  oneLine,
  parseDocument,
  type Scope,
  sliceWhole,
  storable,
  type UploadedFile,
} from "skald-bot/plugin";
import type { WebApi } from "../web/api.ts";
import { isOn } from "./config.ts";
import type { Memory } from "./memory.ts";
import { fill } from "./search/filling.ts";
import type { Bundle, Resource } from "./store/resources.ts";
import { label, Refusal, reasonOf, texts } from "./texts.ts";

const MAX_RESOURCES = 30;
const PASSAGE_CHARS = 1000;
const TITLE_CHARS = 80;
const URL_IN_TEXT = /https?:\/\/[^\s，。；！？]+/i;
const GIT_URL = /^https?:\/\/\S+\.git\/?$/i;
/** Without OpenViking, this is just the repository's front page. */
const REPOSITORY_PAGE = /^https:\/\/(github|gitlab)\.com\/[\w.-]+\/[\w.-]+\/?$/i;
/** `encoding=gbk`, `encoding: gbk` or `--encoding gbk`. */
const NAMED_ENCODING = /(?:^|\s)(?:--|—)?(?:encoding|编码)\s*[\s=:：]\s*["“]?([\w-]+)/i;

interface Content {
  title: string;
  text: string;
  bundle?: Bundle;
  loss?: Label;
}

/** With what could not be read of it. */
type Added = Resource & Pick<Content, "loss">;

/** Pieces that add up to the text, cut at the largest break in the second half of each. */
export function passagesIn(text: string): string[] {
  const passages: string[] = [];
  for (let rest = text; rest; rest = rest.slice(passages.at(-1)?.length)) {
    const longest = sliceWhole(rest, 0, PASSAGE_CHARS);
    const breaks = rest.length > PASSAGE_CHARS ? ["\n\n", "\n", "。", ". ", " "] : [];
    const cuts = breaks.map((mark) => longest.lastIndexOf(mark) + mark.length);
    passages.push(
      longest.slice(
        0,
        cuts.find((cut) => cut > PASSAGE_CHARS / 2),
      ),
    );
  }
  return passages;
}

function bundled(memory: Memory, chat: Chat, title: string, bundle: Bundle): Content {
  if (!memory.backend(chat)) throw new Refusal((words) => words.needsViking);
  return { title, text: "", bundle };
}

async function fromUrl(memory: Memory, { chat, signal }: Scope, url: string, encoding?: string): Promise<Content> {
  if (GIT_URL.test(url) || (REPOSITORY_PAGE.test(url) && memory.backend(chat))) {
    const content = bundled(memory, chat, url, { git: url });
    await memory.host.guard.check(url).catch(Refusal.from);
    return content;
  }
  const web = memory.host.plugin<WebApi>("web");
  if (!web) throw new Refusal((words) => words.needsWeb);
  return web.read(url, signal, encoding).catch((error: unknown) => {
    if (error instanceof EncodingError) throw new Refusal((words) => words.notText(encoding ?? "UTF-8"));
    return Refusal.from(error);
  });
}

async function fromFile(
  memory: Memory,
  { chat, signal }: Scope,
  file: Attachment | UploadedFile,
  encoding?: string,
): Promise<Content> {
  // The server fetches a bundle later, when an upload is gone.
  const zipped = "fileId" in file && /\.zip$/i.test(file.name) && bundled(memory, chat, file.name, { zip: file });
  // A bundle is fetched too, so that one that is too large is refused now.
  const bytes = await ("fileId" in file ? chat.download(file, signal) : readFile(file.path)).catch(Refusal.from);
  if (zipped) return zipped;
  return parseDocument(bytes, { ...file, encoding }, signal).catch((error: unknown) => {
    if (error instanceof EncodingError) throw new Refusal((words) => words.notText(encoding ?? "UTF-8"));
    return Refusal.from(error);
  });
}

export async function addResource(
  memory: Memory,
  scope: Scope,
  given: string | Attachment | UploadedFile,
  { encoding, byAdmin }: { encoding?: string; byAdmin: boolean },
): Promise<Added> {
  const { chat, signal, speaker } = scope;
  const store = memory.resources(chat);
  const source = typeof given === "string" ? given.trim() : given.name;
  const existing = await store.list();
  const older = existing.find((resource) => resource.source === source);
  if (older?.byAdmin && !byAdmin) throw new Refusal((words) => words.replaceByCommand);
  if (!older && existing.length >= MAX_RESOURCES) throw new Refusal((words) => words.tooManyResources(MAX_RESOURCES));
  const { title, text, bundle, loss } = await (typeof given === "string"
    ? fromUrl(memory, scope, source, encoding)
    : fromFile(memory, scope, given, encoding));
  if (!bundle && !text.trim()) throw new Refusal((words) => words.noText);

  const resource = {
    title: clip(oneLine(chat.redact(storable(title))), TITLE_CHARS),
    source,
    bundle,
    addedBy: speaker.id,
    byAdmin,
    date: Date.now(),
  };
  const passages = passagesIn(chat.redact(storable(text)));
  // With a million characters, each of these takes tens of milliseconds.
  await breathe();
  const id = await store.add(resource, passages);
  await breathe();
  if (older) await store.remove(older.id);
  await fill(store.index, store, signal);
  await scope.audit(label((words) => words.addedResource));
  await memory.changed(chat);
  return { ...resource, id, loss };
}

export async function removeResource(memory: Memory, scope: Scope, id: number): Promise<void> {
  if (!(await memory.resources(scope.chat).remove(id))) return;
  await memory.changed(scope.chat);
  await scope.audit(label((words) => words.deletedResource));
}

export function withLoss(text: string, { loss }: Added, locale: Locale): string {
  return loss ? `${text}\n${typeof loss === "string" ? loss : loss[locale]}` : text;
}

/** A word alone may be a caption, and counts only if it is the name of an encoding. */
async function encodingIn(args: string): Promise<string | undefined> {
  const named = NAMED_ENCODING.exec(args)?.[1];
  if (named || !args) return named;
  return decodeText(new Uint8Array(), { name: args, encoding: args }).then(
    () => args,
    () => undefined,
  );
}

/** A message's file, or else the first URL among its words. */
function sourceIn(message?: { text: string; attachments?: Attachment[] }): Attachment | string | undefined {
  return message?.attachments?.find(({ kind }) => kind === "document") ?? URL_IN_TEXT.exec(message?.text ?? "")?.[0];
}

export function addResourceCommand(memory: Memory): Command {
  return {
    name: "add_resource",
    description: label((words) => words.resourceCommand),
    access: "admin",
    async run(scope) {
      const { chat, args, message } = scope;
      const words = texts[chat.locale];
      if (!isOn(chat)) return words.off;
      const given = sourceIn(message) ?? sourceIn(message.replyTo) ?? args;
      if (!given) return words.resourceUsage;
      return addResource(memory, scope, given, { encoding: await encodingIn(args), byAdmin: true }).then(
        (added) => withLoss(words[added.bundle ? "resourceQueued" : "resourceAdded"](added.title), added, chat.locale),
        (error: unknown) => {
          scope.signal.throwIfAborted();
          return words.notAdded(reasonOf(error, chat.locale));
        },
      );
    },
  };
}
