// The one way that an event goes into a room, so that none reaches an encrypted room in the clear.

import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { Destination, OutgoingFile, SendOptions } from "../../api/channel.ts";
import { DeliveryError, refused } from "../../api/channel.ts";
import type { RichText } from "../../lib/text/rich-text.ts";
import { SECOND } from "../../lib/time.ts";
import type { Account } from "./account.ts";
import { hasCode, path, unlessRefused, waitIn } from "./client.ts";
import { listedIn } from "./content.ts";
import { editContent, textContent } from "./html.ts";
import { fileContent } from "./media.ts";
import { NOT_DELETED } from "./notices.ts";
import { Rooms } from "./rooms.ts";
import type { Content, Relation } from "./wire.ts";
import { AUTOMATED, ENCRYPTED, MESSAGE } from "./wire.ts";

const TYPING_LASTS = 6 * SECOND;
const EMOJI = /^(?![\d#*]+$)[\p{Extended_Pictographic}\p{Emoji_Component}]{1,16}$/u;

/** A file's content depends on whether its room is encrypted. */
type Compose = (isEncrypted: boolean) => Content | Promise<Content>;

function relationFor(topic: string | undefined, replyTo: string | undefined): Relation | undefined {
  if (!topic) return replyTo ? { "m.in_reply_to": { event_id: replyTo } } : undefined;
  const fallback = { is_falling_back: !replyTo, "m.in_reply_to": { event_id: replyTo ?? topic } };
  return { rel_type: "m.thread", event_id: topic, ...fallback };
}

/** A reply by itself notifies nobody. */
function notifying(user: string | undefined, content: Content): Content {
  return user
    ? { ...content, "m.mentions": { user_ids: [...new Set([user, ...(listedIn(content) ?? [])])] } }
    : content;
}

export class Delivery {
  readonly rooms: Rooms;
  readonly #typingIn = new Set<string>();
  /** The homeserver counts all of an account's rooms together. */
  #limitedUntil = 0;

  constructor(private readonly account: Account) {
    this.rooms = new Rooms(account);
  }

  send(to: Destination, content: RichText | OutgoingFile, options: SendOptions): Promise<string> {
    const compose: Compose = (isEncrypted) =>
      "bytes" in content ? fileContent(this.account.client, content, isEncrypted) : textContent(content);
    return this.say(to, MESSAGE, compose, options).then(({ id }) => id);
  }

  /** Sends something new, in its thread and as a reply. */
  async say(
    to: Destination,
    type: string,
    compose: Compose,
    { replyTo, notify, key }: SendOptions,
  ): Promise<{ room: string; id: string }> {
    const room = await this.rooms.toWriteIn(to);
    // A private chat may have moved to another room, and left its threads behind.
    const ifHere = async (id: string | undefined): Promise<string | undefined> =>
      id && (to.kind !== "private" || (await this.account.rawEvent(room, id))) ? id : undefined;
    const relation = relationFor(await ifHere(to.topic), await ifHere(replyTo));
    const asker = notify ?? (to.kind === "group" ? await this.#authorOf(room, replyTo) : undefined);
    const related: Compose = async (isEncrypted) => ({
      ...notifying(asker, await compose(isEncrypted)),
      "m.relates_to": relation,
    });
    const id = await this.post(to, room, type, related, key).catch(async (error: unknown) => {
      throw hasCode(error, "M_FORBIDDEN") ? await this.#whyForbidden(to, room, error as Error) : error;
    });
    if (this.#typingIn.delete(room)) this.#setTyping(room, { typing: false }).catch(() => {});
    return { room, id };
  }

  async #authorOf(room: string, id: string | undefined): Promise<string | undefined> {
    const sender = id && (await this.account.rawEvent(room, id))?.sender;
    return sender === this.account.me.id ? undefined : sender;
  }

  async edit(to: Destination, messageId: string, content: RichText, { key }: SendOptions): Promise<void> {
    const room = await this.rooms.toWriteIn(to);
    const shown = await this.account.event(room, messageId);
    // The homeserver would take the edit, and nobody would see it.
    if (shown?.sender !== this.account.me.id) throw refused("the message is gone");
    await this.post(to, room, MESSAGE, () => editContent(messageId, content, listedIn(shown.content) ?? []), key);
  }

  async react(to: Destination, messageId: string, emoji: string): Promise<void> {
    if (!EMOJI.test(emoji)) throw refused("that is not an emoji");
    const content = { "m.relates_to": { rel_type: "m.annotation", event_id: messageId, key: emoji } };
    await this.post(to, await this.roomOf(to, messageId), "m.reaction", () => content).catch((error: unknown) => {
      if (!hasCode(error, "M_DUPLICATE_ANNOTATION")) throw error;
    });
  }

  async delete(to: Destination, messageId: string): Promise<void> {
    const room = await this.roomOf(to, messageId);
    const key = `delete-${messageId}`;
    try {
      await this.account.client.call("PUT", path`/rooms/${room}/redact/${messageId}/${key}`, {});
    } catch (error) {
      if (to.kind === "private" && hasCode(error, "M_FORBIDDEN"))
        await this.post(to, room, MESSAGE, () => NOT_DELETED, key);
      throw error;
    }
  }

  async roomOf(to: Destination, messageId: string): Promise<string> {
    const room = await this.rooms.holding(to, messageId);
    if (!room) throw refused("there is no such message");
    return room;
  }

  async typing(to: Destination): Promise<void> {
    const room = this.rooms.known(to);
    if (!room) return;
    this.#typingIn.add(room);
    await this.#setTyping(room, { typing: true, timeout: TYPING_LASTS });
  }

  #setTyping(room: string, typing: object): Promise<unknown> {
    return this.account.client.call("PUT", path`/rooms/${room}/typing/${this.account.me.id}`, typing);
  }

  /** The homeserver takes one event for each `key`, however often it is sent. */
  async post(
    to: Destination,
    room: string,
    type: string,
    compose: Compose,
    key: string = randomUUID(),
  ): Promise<string> {
    const { client, encryption, me } = this.account;
    const ms = Math.ceil(this.#limitedUntil - performance.now());
    if (ms > 0) throw new DeliveryError({ kind: "wait", ms }, "the homeserver has asked the bot to wait");
    const settings = await this.rooms.encryptionOf(room);
    const device = settings && (await encryption.start());
    if (settings && !device) throw refused(encryption.fault ?? "the room is encrypted");
    // Without `m.mentions`, a name or `@room` in the text would notify people.
    let content: Content = { "m.mentions": {}, [AUTOMATED]: true, ...(await compose(settings !== undefined)) };
    if (settings && device) {
      // A private chat's user may not have taken up the invitation yet.
      const users = to.kind === "private" ? [me.id, to.chat] : await this.account.joinedIn(room);
      content = await device.encrypt(room, { users, settings }, type, content);
    }
    try {
      const sent = await client.call("PUT", path`/rooms/${room}/send/${device ? ENCRYPTED : type}/${key}`, content);
      return z.object({ event_id: z.string() }).parse(sent).event_id;
    } catch (error) {
      this.#limitedUntil = Math.max(this.#limitedUntil, performance.now() + (waitIn(error) ?? 0));
      throw error;
    }
  }

  async #whyForbidden({ kind }: Destination, room: string, { message }: Error): Promise<DeliveryError> {
    const { notes, me } = this.account;
    const to = notes.get("room", room)?.successor;
    if (kind === "group" && to && notes.get("room", to)?.predecessor === room)
      return new DeliveryError({ kind: "moved", to }, message);
    const isMember = (await this.account.membershipOf(room, me.id).catch(unlessRefused)) === "join";
    return new DeliveryError({ kind: isMember ? "muted" : "gone" }, message);
  }
}
