import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { createInterface, type Interface } from "node:readline";
import type {
  Accept,
  BotIdentity,
  Capabilities,
  Channel,
  ChannelEvent,
  ChannelLimits,
  Destination,
  OutgoingFile,
  Rate,
} from "../../api/channel.ts";
import { DeliveryError } from "../../api/channel.ts";
import { parseCommand } from "../../api/command-line.ts";
import type { Message, Quoted, Sender } from "../../api/events.ts";
import { describeError, SetupError } from "../../lib/errors.ts";
import { storable } from "../../lib/text/clip.ts";
import type { RichText } from "../../lib/text/rich-text.ts";
import { withLinksSpelt } from "../../lib/text/rich-text.ts";

export const TERMINAL = "terminal";
/** No Telegram chat has this id. */
export const TERMINAL_CHAT_ID = -1;
export const TERMINAL_USER_ID = 1;

const USER: Sender<string> = { id: String(TERMINAL_USER_ID), name: "Operator", kind: "user" };
const IDENTITY: BotIdentity<string> = { id: "0", name: "Skald", username: "skald" };
const ME: Sender<string> = { id: IDENTITY.id, name: IDENTITY.name, kind: "bot" };
const UNPACED: Rate = { count: 0, ms: 0 };

export interface TerminalOptions {
  input: NodeJS.ReadableStream & { isTTY?: boolean };
  output: NodeJS.WritableStream;
  /** Where files that the bot sends are saved. */
  downloads: string;
  /** Resolves when everything typed so far has been answered. */
  settled(): Promise<void>;
}

/** A group of one, in which every line is said to the bot. */
export class TerminalChannel implements Channel {
  readonly name: string = TERMINAL;
  readonly limits: ChannelLimits = {
    textChars: 1_000_000,
    fileBytes: 50 * 2 ** 20,
    chatRate: UNPACED,
    overallRate: UNPACED,
  };
  readonly can: Partial<Capabilities> = {};
  readonly solo = true;
  /** Message ids must not repeat from one run to the next. */
  #nextId = Date.now() * 100;
  #lastAnswer: Quoted<string> | undefined;
  #lines: Interface | undefined;

  constructor(private readonly options: TerminalOptions) {}

  get scripted(): boolean {
    return !this.options.input.isTTY;
  }

  async connect(): Promise<BotIdentity<string>> {
    return IDENTITY;
  }

  async listen(accept: Accept, signal: AbortSignal): Promise<void> {
    const { input, output, settled } = this.options;
    const lines = createInterface({ input, output: input.isTTY ? output : undefined, prompt: "> ", signal });
    this.#lines = lines;
    lines.once("close", () => {
      this.#lines = undefined;
    });
    this.#prompt();
    for await (const typed of lines) {
      const line = storable(typed).trim();
      // A terminal cannot be asked for the line again.
      if (line)
        await accept([this.#read(line)]).catch((error: unknown) =>
          Promise.reject(new SetupError(describeError(error))),
        );
      // A piped line may press a button or ask /why, which both refer to the answer before it.
      if (!input.isTTY) await settled();
      else if (!line) this.#prompt();
    }
    if (!signal.aborted) await settled();
  }

  #read(line: string): ChannelEvent {
    const command = parseCommand(line, IDENTITY.username);
    const message: Message<string> = {
      id: String(this.#nextId++),
      date: Date.now(),
      sender: USER,
      text: line,
      attachments: [],
      mentionsMe: !command,
      command: command && { ...command, addressee: "me" },
      replyTo: command?.name === "why" ? this.#lastAnswer : undefined,
    };
    const chat = String(TERMINAL_CHAT_ID);
    return { key: randomUUID(), chat, kind: "group", title: "Terminal", event: { type: "message", message } };
  }

  async send(_to: Destination, content: RichText | OutgoingFile): Promise<string> {
    const id = String(this.#nextId++);
    if ("bytes" in content) this.#print(`[file] ${await this.#save(id, content)}`);
    else {
      this.#lastAnswer = { id, sender: ME, text: content.text, attachments: [], fromMe: true };
      this.#print(withLinksSpelt(content));
    }
    return id;
  }

  async #save(id: string, { name, bytes }: OutgoingFile): Promise<string> {
    const path = join(this.options.downloads, `${id}-${basename(name)}`);
    try {
      await mkdir(this.options.downloads, { recursive: true });
      await writeFile(path, bytes);
      return path;
    } catch (error) {
      throw new DeliveryError({ kind: "refused" }, describeError(error));
    }
  }

  #print(text: string): void {
    const { input, output } = this.options;
    // Escape sequences in an answer would drive the user's terminal.
    const safe = text.replace(/(?![\n\t])\p{Cc}/gu, "");
    output.write(input.isTTY ? `\r\x1b[K${safe}\n\n` : `${safe}\n`);
    this.#prompt();
  }

  #prompt(): void {
    if (this.options.input.isTTY) this.#lines?.prompt(true);
  }

  async download(): Promise<Uint8Array> {
    throw new Error("The terminal chat has no attachments.");
  }

  async isAdmin(chat: string, user: string): Promise<boolean> {
    return chat === String(TERMINAL_CHAT_ID) && user === USER.id;
  }
}
