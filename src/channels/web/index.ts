import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type {
  Accept,
  BotIdentity,
  Capabilities,
  Channel,
  ChannelLimits,
  Destination,
  OutgoingFile,
  SendOptions,
} from "../../api/channel.ts";
import { DeliveryError } from "../../api/channel.ts";
import { parseCommand } from "../../api/command-line.ts";
import type { Attachment, ChatEvent, Quoted, Sender } from "../../api/events.ts";
import type { Transcript, TranscriptEntry, WebChat } from "../../api/web-chat.ts";
import { WEB_CHAT, WEB_CHAT_FILE_BYTES, WEB_CHAT_USER } from "../../api/web-chat.ts";
import { imageType } from "../../lib/image-type.ts";
import { plainText, type RichText } from "../../lib/text/rich-text.ts";
import { pause, SECOND, withDeadline } from "../../lib/time.ts";

const USER: Sender<string> = { id: WEB_CHAT_USER, name: "Operator", kind: "user" };
const IDENTITY: BotIdentity<string> = { id: "bot", name: "Skald", username: "skald" };
const UNPACED = { count: 0, ms: 0 };
const DRAFT = "draft";
/** How soon a change is noticed that another process made. */
const LOOK_AGAIN = 400;
const PRESS_PATIENCE = 5 * SECOND;
const RECORDING = /\.(mp3|m4a|ogg|oga|opus|wav|flac)$/i;

function attachmentOf(fileId: string, { name, bytes }: OutgoingFile): Attachment {
  const mimeType = imageType(bytes);
  return {
    kind: mimeType ? "photo" : RECORDING.test(name) ? "audio" : "document",
    fileId,
    name,
    mimeType,
    size: bytes.length,
  };
}

function shown({ fileId: id, name, size = 0, kind }: Attachment): NonNullable<TranscriptEntry["files"]>[number] {
  return { id, name, size, isPicture: kind === "photo" };
}

/** The operators' private chat with the bot, on the console's chat page. */
export class WebChannel implements Channel, WebChat {
  readonly name: string = WEB_CHAT;
  readonly everyProcess = true;
  readonly limits: ChannelLimits = {
    textChars: 100_000,
    fileBytes: WEB_CHAT_FILE_BYTES,
    chatRate: UNPACED,
    overallRate: UNPACED,
    previewMs: 150,
  };
  readonly #events = new EventEmitter().setMaxListeners(0);
  #accept: Accept | undefined;

  readonly can: Partial<Capabilities> = {
    edit: async (_to, id, content, { keyboard }) => {
      const entry = await this.transcript.get(id);
      if (!entry) throw new DeliveryError({ kind: "refused" }, "there is no such message");
      await this.#put({ ...entry, content, keyboard });
    },
    delete: async (_to, id) => {
      await this.transcript.remove(id);
      this.#events.emit("changed");
    },
    buttons: {
      answer: (id, toast) => this.transcript.putFile(`press-${id}`, { name: toast ?? "", bytes: new Uint8Array() }),
    },
    draft: (_to, _id, content) => this.#put({ id: DRAFT, from: "bot", at: Date.now(), content, isDraft: true }),
    activity: async (_to, turnId, tools) => {
      await this.transcript.remove(DRAFT);
      await this.#put({ id: `tools-${turnId}`, from: "bot", at: Date.now(), tools });
    },
  };

  constructor(readonly transcript: Transcript) {}

  async connect(): Promise<BotIdentity<string>> {
    return IDENTITY;
  }

  async listen(accept: Accept, signal: AbortSignal): Promise<void> {
    this.#accept = accept;
    if (!signal.aborted) await once(signal, "abort");
    this.#accept = undefined;
  }

  async send(_to: Destination, content: RichText | OutgoingFile, options: SendOptions): Promise<string> {
    const id = options.key ?? randomUUID();
    const entry: TranscriptEntry = { id, from: "bot", at: Date.now() };
    await this.transcript.remove(DRAFT);
    if ("bytes" in content) {
      await this.transcript.putFile(`file-${id}`, content);
      await this.#put({ ...entry, files: [shown(attachmentOf(`file-${id}`, content))] });
    } else await this.#put({ ...entry, content, keyboard: options.keyboard });
    return id;
  }

  async isAdmin(_chat: string, user: string): Promise<boolean> {
    return user === USER.id;
  }

  async download({ fileId }: Attachment): Promise<Uint8Array> {
    const file = await this.transcript.file(fileId);
    if (!file) throw new Error("That file is no longer kept.");
    return file.bytes;
  }

  async upload(file: OutgoingFile): Promise<string> {
    const id = `file-${randomUUID()}`;
    await this.transcript.putFile(id, file);
    return id;
  }

  async say(text: string, fileIds: string[]): Promise<boolean> {
    const attachments: Attachment[] = [];
    for (const fileId of fileIds) {
      const file = await this.transcript.file(fileId);
      if (!file) return false;
      attachments.push(attachmentOf(fileId, file));
    }
    const [id, date, command] = [randomUUID(), Date.now(), parseCommand(text, IDENTITY.username)];
    const replyTo = command?.name === "why" ? await this.#lastAnswer() : undefined;
    await this.#put({ id, from: "you", at: date, content: plainText(text), files: attachments.map(shown) });
    const message = { id, date, sender: USER, text, attachments, mentionsMe: false, command, replyTo };
    await this.#push({ type: "message", message }).catch(async (error: unknown) => {
      await this.transcript.remove(id);
      throw error;
    });
    return true;
  }

  async press(messageId: string, data: string, signal: AbortSignal): Promise<string | undefined> {
    const id = randomUUID();
    await this.#push({ type: "button", press: { id, sender: USER, messageId, data } });
    // Any process may handle it, so its answer comes through the database.
    for (const until = Date.now() + PRESS_PATIENCE; Date.now() < until && !signal.aborted; await pause(50, signal)) {
      const answer = await this.transcript.file(`press-${id}`);
      if (!answer) continue;
      await this.transcript.remove(`press-${id}`);
      return answer.name || undefined;
    }
    return undefined;
  }

  async changed(signal: AbortSignal): Promise<void> {
    await withDeadline(LOOK_AGAIN, signal, (bounded) => once(this.#events, "changed", { signal: bounded })).catch(
      () => {},
    );
  }

  async #lastAnswer(): Promise<Quoted<string> | undefined> {
    const last = (await this.transcript.latest(10)).findLast(
      ({ from, content, isDraft }) => from === "bot" && content && !isDraft,
    );
    return (
      last && {
        id: last.id,
        sender: { ...IDENTITY, kind: "bot" },
        text: last.content?.text ?? "",
        attachments: [],
        fromMe: true,
      }
    );
  }

  async #put(entry: TranscriptEntry): Promise<void> {
    await this.transcript.put(entry);
    this.#events.emit("changed");
  }

  async #push(event: ChatEvent<string>): Promise<void> {
    if (!this.#accept) throw new Error("The bot is starting or stopping.");
    await this.#accept([{ key: randomUUID(), chat: WEB_CHAT_USER, kind: "private", title: "Console", event }]);
  }
}
