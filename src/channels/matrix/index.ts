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
import { anyOf, SECOND } from "../../lib/time.ts";
import { Account } from "./account.ts";
import type { Connection } from "./capabilities.ts";
import { matrixCapabilities } from "./capabilities.ts";
import { Chores } from "./chores.ts";
import { BAD_TOKEN, delivering, isBadToken, MatrixClient } from "./client.ts";
import { Delivery } from "./delivery.ts";
import { lengthOf, TEXT_CHARS } from "./html.ts";
import { download } from "./media.ts";
import { Moderation } from "./moderation.ts";
import { rightsOf } from "./power.ts";
import { Syncing } from "./sync.ts";

export { examine } from "./doctor.ts";

class MatrixChannel implements Channel {
  readonly name = "matrix";
  /** Only one process may use the device's keys. */
  readonly ownSocket = true;
  readonly limits: ChannelLimits = {
    textChars: TEXT_CHARS,
    lengthOf,
    fileBytes: 50 * 2 ** 20,
    // Each homeserver has its own, and says when to wait.
    chatRate: { count: 0, ms: SECOND },
    overallRate: { count: 0, ms: SECOND },
    keepsEdits: true,
  };
  readonly can: Partial<Capabilities> = matrixCapabilities(() => this.#connected);
  readonly #client: MatrixClient;
  #connection: (Connection & { syncing: Syncing }) | undefined;

  constructor(private readonly access: PlatformAccess) {
    this.#client = new MatrixClient(access);
  }

  get #connected(): Connection & { syncing: Syncing } {
    if (!this.#connection) throw new Error("Matrix is not connected.");
    return this.#connection;
  }

  async connect(signal: AbortSignal, state: ChannelState): Promise<BotIdentity<string>> {
    await this.#connection?.account.encryption.close();
    this.#connection = undefined;
    try {
      const account = await Account.open(this.#client, state, this.access.log, signal);
      const syncing = new Syncing(account);
      this.#connection = { account, syncing, delivery: new Delivery(account), moderation: new Moderation(account) };
      await syncing.begin((_old, changes = {}) => state.save(changes), signal);
      return { ...account.me, username: account.me.id.slice(1) };
    } catch (error) {
      throw isBadToken(error) ? new SetupError(BAD_TOKEN) : error;
    }
  }

  listen(accept: Accept, signal: AbortSignal): Promise<void> {
    const { account, syncing, delivery, moderation } = this.#connected;
    const ended = new AbortController();
    return anyOf([signal, ended.signal], async (stop) => {
      const doing = new Chores(account, delivery, moderation).run(stop);
      await syncing.run(accept, stop).finally(() => {
        ended.abort();
        return doing;
      });
    });
  }

  isReceiving(): boolean {
    return this.#connection?.syncing.isReceiving ?? false;
  }

  async send(to: Destination, content: RichText | OutgoingFile, options: SendOptions): Promise<string> {
    return delivering(this.#connected.delivery.send(to, content, options));
  }

  async isAdmin(chat: string, user: string): Promise<boolean> {
    return chat.startsWith("@") ? chat === user : (await rightsOf(this.#connected.account, chat, user)).isAdmin;
  }

  download(attachment: Attachment, signal: AbortSignal): Promise<Uint8Array> {
    return download(this.#client, attachment, signal);
  }
}

export function open(access: PlatformAccess): Channel {
  return new MatrixChannel(access);
}
