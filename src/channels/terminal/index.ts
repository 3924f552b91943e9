import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { createInterface, type Interface } from "node:readline";
import type { Accept, BotIdentity, Channel, Delivery, Destination, KeyboardButton } from "../../api/channel.ts";
import { parseCommand } from "../../api/command-line.ts";
import type { Happening, Quoted, Sender } from "../../api/events.ts";
import { TERMINAL_CHAT_ID } from "../../api/events.ts";
import { storable } from "../../lib/text/clip.ts";
import { type RichText, withLinksSpelt } from "../../lib/text/rich-text.ts";

export const TERMINAL_USER: Sender = { id: 1, name: "Operator", kind: "user" };

const IDENTITY: BotIdentity = { id: 0, name: "Skald", username: "skald" };
const ME: Sender = { id: IDENTITY.id, name: IDENTITY.name, kind: "bot" };

export interface TerminalOptions {
  input: NodeJS.ReadableStream & { isTTY?: boolean };
  output: NodeJS.WritableStream;
  /** Where files that the bot sends are saved. */
  downloads: string;
  /** Resolves when everything typed so far has been answered. */
  settled(): Promise<void>;
}

function show(content: RichText): string {
  // Escape sequences in an answer would drive the user's terminal.
  return withLinksSpelt(content).replace(/(?![\n\t])\p{Cc}/gu, "");
}

/** A group of one, in which every line is said to the bot. Buttons are numbered and pressed by their number. */
export class TerminalChannel implements Channel {
  readonly instant = true;
  /** Message ids must not repeat from one run to the next. */
  #nextId = Date.now() * 100;
  #lastAnswer: Quoted | undefined;
  #buttons: { messageId: number; data: string }[] = [];
  #lines: Interface | undefined;

  constructor(private readonly options: TerminalOptions) {}

  serves(chatId: number): boolean {
    return chatId === TERMINAL_CHAT_ID;
  }

  isReceiving(): boolean {
    return this.#lines !== undefined;
  }

  async connect(): Promise<BotIdentity> {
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
      const chat = { address: TERMINAL_CHAT_ID, kind: "group", title: "Terminal" } as const;
      if (line) await accept([{ key: randomUUID(), chat, threadId: 0, event: this.#read(line) }]);
      // A piped line may press a button or ask /why, which both refer to the answer before it.
      if (!input.isTTY) await settled();
      else if (!line) this.#prompt();
    }
    if (!signal.aborted) await settled();
  }

  #read(line: string): Happening {
    const button = /^[1-9]\d*$/.test(line) ? this.#buttons[Number(line) - 1] : undefined;
    if (button) return { type: "button", press: { id: randomUUID(), sender: TERMINAL_USER, ...button } };
    const command = parseCommand(line, IDENTITY.username);
    const message = {
      id: this.#nextId++,
      date: Date.now(),
      sender: TERMINAL_USER,
      text: line,
      attachments: [],
      mentionsMe: !command,
      command: command && { ...command, addressee: "me" as const },
      replyTo: command?.name === "why" ? this.#lastAnswer : undefined,
    };
    return { type: "message", message };
  }

  async deliver(_to: Destination, delivery: Delivery): Promise<number | undefined> {
    const id = this.#nextId++;
    if (delivery.type === "text") {
      this.#buttons = [];
      const rows = (delivery.keyboard ?? []).map((row) => row.map((button) => this.#offer(button, id)).join("  "));
      this.#lastAnswer = { id, sender: ME, text: delivery.content.text, attachments: [], fromMe: true };
      this.#print([show(delivery.content), ...rows].join("\n"));
    } else if (delivery.type === "file") {
      const path = join(this.options.downloads, `${id}-${basename(delivery.name)}`);
      await mkdir(this.options.downloads, { recursive: true });
      await writeFile(path, delivery.bytes);
      this.#print(`[file] ${path}`);
    }
    return id;
  }

  #offer(button: KeyboardButton, messageId: number): string {
    if ("url" in button) return `${button.label}: ${button.url}`;
    return `[${this.#buttons.push({ messageId, data: button.data })}] ${button.label}`;
  }

  #print(text: string): void {
    const { input, output } = this.options;
    output.write(input.isTTY ? `\r\x1b[K${text}\n\n` : `${text}\n`);
    this.#prompt();
  }

  #prompt(): void {
    if (this.options.input.isTTY) this.#lines?.prompt(true);
  }

  async answerPress(_pressId: string, toast: string | undefined): Promise<void> {
    if (toast) this.#print(toast);
  }

  async download(): Promise<Uint8Array> {
    throw new Error("The terminal chat has no attachments.");
  }

  async isAdmin(): Promise<boolean> {
    return true;
  }

  // A terminal has no guests, drafts, typing indicator or command menu.
  async answerGuest(): Promise<undefined> {}
  async draft(): Promise<void> {}
  async showTyping(): Promise<void> {}
  async publishMenu(): Promise<void> {}
}
