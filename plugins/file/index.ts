import {
  type Attachment,
  type Chat,
  definePlugin,
  defineTool,
  documentText,
  type Plugin,
  pageOf,
  type Turn,
} from "skald-bot/plugin";
import * as z from "zod";

const RECENT_MESSAGES = 200;
const MAX_NAMED = 20;

/** The file that each turn, known by its chat handle, read last. Turning a page then needs no new download. */
const lastRead = new WeakMap<Chat, { key: string; text: string }>();

function fold(name: string): string {
  return name.normalize("NFKC").trim().toLowerCase();
}

/** The turn's own files, then those of the topic's recent messages, newest first. */
async function filesAtHand({ attachments, chat }: Turn): Promise<Attachment[]> {
  const recent = await chat.history.list({
    threadId: chat.threadId,
    imported: false,
    newest: true,
    limit: RECENT_MESSAGES,
  });
  const earlier = recent.reverse().flatMap((entry) => entry.attachments ?? []);
  return [...attachments, ...earlier].filter(({ kind }) => kind === "document");
}

async function chooseFile(turn: Turn, name: string | undefined): Promise<Attachment> {
  const [attached] = turn.attachments;
  if (!name && attached && !turn.attachments.some(({ kind }) => kind === "document")) {
    throw new Error(
      `the attachment is a ${attached.kind} message. Only text, code, CSV, HTML, PDF, office and EPUB files can be read.`,
    );
  }
  const files = await filesAtHand(turn);
  const file = name ? files.find((candidate) => fold(candidate.name) === fold(name)) : files[0];
  if (file) return file;
  if (!files.length) throw new Error("there is no file here. Ask the user to attach one or reply to one.");
  const names = [...new Set(files.map((each) => each.name))];
  const older = names.length > MAX_NAMED ? `, and ${names.length - MAX_NAMED} older ones` : "";
  throw new Error(
    `no file in the last ${RECENT_MESSAGES} messages is named ${name}. There are: ${names.slice(0, MAX_NAMED).join(", ")}${older}. For another, ask the user to reply to it.`,
  );
}

async function textOf(file: Attachment, encoding: string | undefined, { chat, signal }: Turn): Promise<string> {
  const key = `${file.fileId} ${encoding}`;
  const last = lastRead.get(chat);
  if (last?.key === key) return last.text;
  const bytes = await chat.download(file, signal);
  // A key that the end of a page cut in two would not be recognised later.
  const text = chat.redact(await documentText(bytes, { name: file.name, mimeType: file.mimeType, encoding }, signal));
  lastRead.set(chat, { key, text });
  return text;
}

const readFile = defineTool({
  name: "read_file",
  description: "An attached or recent document",
  parameters: z.object({
    name: z.string().optional(),
    page: z.int().min(1).optional(),
    encoding: z.string().optional(),
  }),
  harmless: true,
  async run({ name, page = 1, encoding }, turn) {
    const file = await chooseFile(turn, name);
    return pageOf(file.name, await textOf(file, encoding, turn), page, turn.maxResultChars);
  },
});

export const file: Plugin = definePlugin({
  name: "file",
  setup: () => ({
    tools: [readFile],
    toolGuide: {
      title: { en: "Looking things up", "zh-CN": "查资料" },
      tools: {
        read_file: { en: "read a file sent here", "zh-CN": "阅读发到这里的文件" },
      },
    },
  }),
});
