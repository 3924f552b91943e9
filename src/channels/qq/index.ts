// QQ, through a program that speaks OneBot 11 and has an ordinary account logged in.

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
import type { RichText } from "../../lib/text/rich-text.ts";
import { anyOf, MINUTE, SECOND } from "../../lib/time.ts";
import { Account } from "./account.ts";
import { Backfill } from "./backfill.ts";
import { download } from "./files.ts";
import { groupCapabilities, isAdmin } from "./group.ts";
import type { Waiting } from "./intake.ts";
import { Listener, WATCH, type Watch } from "./listener.ts";
import { LoopGuard } from "./loops.ts";
import { TEXT_CHARS } from "./outgoing.ts";
import { Sending } from "./sending.ts";

export { examine } from "./doctor.ts";

/** How long the connection outlasts the listening, for the answers that are still being written. */
const LINGER = 45 * SECOND;

export const LIMITS: ChannelLimits = {
  textChars: TEXT_CHARS,
  // In base64 this stays below NapCat's largest frame.
  fileBytes: 30 * 2 ** 20,
  // QQ publishes no rates, and bans accounts that talk faster than people do.
  chatRate: { count: 20, ms: MINUTE },
  overallRate: { count: 2, ms: SECOND },
};

export class QqChannel implements Channel {
  readonly name: string = "qq";
  readonly ownSocket = true;
  readonly limits: ChannelLimits = LIMITS;
  readonly can: Partial<Capabilities>;
  readonly #loops = new LoopGuard();
  readonly #waiting: Waiting = new Map();
  readonly #sending: Sending;
  #session: { account: Account; state: ChannelState } | undefined;
  #listener: Listener | undefined;

  constructor(
    private readonly access: PlatformAccess,
    private readonly watch: Watch = WATCH,
  ) {
    const needs = { account: () => this.#connected.account, state: () => this.#connected.state };
    this.#sending = new Sending({ ...needs, loops: this.#loops });
    this.can = { ...groupCapabilities(needs), deleteOnlyOwnInPrivate: true, voice: { formats: ["mp3", "wav"] } };
  }

  get #connected(): { account: Account; state: ChannelState } {
    if (!this.#session) throw new Error("QQ is not connected");
    return this.#session;
  }

  async connect(signal: AbortSignal, state: ChannelState): Promise<BotIdentity<string>> {
    this.#session?.account.link.close();
    const account = await Account.open(this.access, signal);
    this.#session = { account, state };
    const { id, name } = account.me;
    // A member calls the bot by its nickname.
    return { id, name, username: name };
  }

  async listen(accept: Accept, stop: AbortSignal): Promise<void> {
    const { account, state } = this.#connected;
    const { link } = account;
    const backfill = await Backfill.open(account, state);
    const lasting = { sending: this.#sending, loops: this.#loops, waiting: this.#waiting, log: this.access.log };
    await anyOf([stop, link.closed], (signal) => {
      this.#listener = new Listener({ ...lasting, account, state, backfill, accept, signal }, this.access, this.watch);
      return this.#listener.run();
    });
    if (!stop.aborted) throw link.closed.reason;
    // Another process may listen next, and these would then be stale.
    this.#waiting.clear();
    setTimeout(() => link.close(), LINGER).unref();
  }

  isReceiving(): boolean {
    return this.#listener?.isReceiving ?? false;
  }

  send(to: Destination, content: RichText | OutgoingFile, options: SendOptions): Promise<string> {
    return this.#sending.send(to, content, options);
  }

  async isAdmin(chat: string, user: string): Promise<boolean> {
    return isAdmin(this.#connected.account, chat, user);
  }

  async download(attachment: Attachment, signal: AbortSignal): Promise<Uint8Array> {
    return download(this.#connected.account, this.access, attachment, signal);
  }
}

export function open(access: PlatformAccess): Channel {
  return new QqChannel(access);
}
