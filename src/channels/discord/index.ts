import type {
  Accept,
  BotIdentity,
  Capabilities,
  Channel,
  ChannelLimits,
  ChannelState,
  Destination,
  OutgoingFile,
  SendOptions,
} from "../../api/channel.ts";
import type { Attachment } from "../../api/events.ts";
import type { PlatformAccess } from "../../api/platform.ts";
import { SetupError } from "../../lib/errors.ts";
import type { RichText } from "../../lib/text/rich-text.ts";
import { SECOND } from "../../lib/time.ts";
import { discordCapabilities } from "./capabilities.ts";
import type { Client } from "./client.ts";
import { signIn } from "./client.ts";
import { Courier, MESSAGE_CHARS } from "./delivery.ts";
import { BAD_TOKEN } from "./doctor.ts";
import { download } from "./files.ts";
import { Listener } from "./listener.ts";
import { markdownOf } from "./markdown.ts";
import { isBadToken } from "./rest.ts";
import { isAdmin } from "./rights.ts";

export { examine } from "./doctor.ts";

class DiscordChannel implements Channel {
  readonly name: string = "discord";
  readonly limits: ChannelLimits = {
    textChars: MESSAGE_CHARS,
    lengthOf: (content) => markdownOf(content).length,
    fileBytes: 10 * 2 ** 20,
    chatRate: { count: 5, ms: 5 * SECOND },
    // Of Discord's 50, some are left for typing and for look-ups.
    overallRate: { count: 35, ms: SECOND },
  };
  readonly can: Partial<Capabilities> = discordCapabilities(() => this.#connected);
  #signedIn: { client: Client; courier: Courier } | undefined;
  #listener: Listener | undefined;

  constructor(private readonly access: PlatformAccess) {}

  get #connected(): { client: Client; courier: Courier } {
    if (!this.#signedIn) throw new Error("Discord is not connected yet");
    return this.#signedIn;
  }

  async connect(signal: AbortSignal, state: ChannelState): Promise<BotIdentity<string>> {
    const client = await signIn(this.access, state, signal).catch((cause: unknown) => {
      if (isBadToken(cause)) throw new SetupError(BAD_TOKEN);
      throw new Error("Discord cannot be reached. Does this host need HTTPS_PROXY?", { cause });
    });
    // What it knows of rate limits and of its own sends still holds.
    this.#signedIn ??= { client, courier: new Courier(client) };
    const { id, username, global_name } = client.me;
    return { id, name: global_name ?? username, username };
  }

  async listen(accept: Accept, signal: AbortSignal): Promise<void> {
    this.#listener = new Listener(this.#connected.client, signal);
    await this.#listener.run(accept).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
  }

  isReceiving(): boolean {
    return this.#listener?.isReceiving ?? false;
  }

  send(to: Destination, content: RichText | OutgoingFile, options: SendOptions): Promise<string> {
    const { courier } = this.#connected;
    return "bytes" in content ? courier.sendFile(to, content, options) : courier.sendText(to, content, options);
  }

  isAdmin(chat: string, user: string): Promise<boolean> {
    return isAdmin(this.#connected.client, chat, user);
  }

  download(attachment: Attachment, signal: AbortSignal): Promise<Uint8Array> {
    return download(this.#connected.client, attachment, signal);
  }
}

export function open(access: PlatformAccess): Channel {
  return new DiscordChannel(access);
}
