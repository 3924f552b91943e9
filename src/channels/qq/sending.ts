// Sends each message once. QQ takes no idempotency key, and a call that fails has often arrived, so the history decides.

import { randomInt } from "node:crypto";
import { LRUCache } from "lru-cache";
import * as z from "zod";
import type { ChannelState, Destination, OutgoingFile, SendOptions, StateChanges } from "../../api/channel.ts";
import { DeliveryError, refused } from "../../api/channel.ts";
import type { RichText } from "../../lib/text/rich-text.ts";
import { MINUTE, pause, SECOND, within } from "../../lib/time.ts";
import { type Account, LOGIN_FIX } from "./account.ts";
import { mayWrite } from "./group.ts";
import { hashIn, idOf, Ledger } from "./ledger.ts";
import { Refusal, unanswered } from "./link.ts";
import type { LoopGuard } from "./loops.ts";
import { fileAsText, fileParcel, type Parcel, shows, textParcel, withoutLinks } from "./outgoing.ts";
import { addressed, placeKey, type WireMessage } from "./wire.ts";

const TEXT_DEADLINE = MINUTE;
const FILE_DEADLINE = 5 * MINUTE;
const RECEIPT_PATIENCE = 3 * SECOND;
/** How long a message that QQ has not confirmed is given to show in the history. */
const LATE_ARRIVAL = SECOND;
/** How far QQ's clock may be behind ours. */
const CLOCK_SKEW = 2 * MINUTE;
/** QQ blocks some links, and some messages for good, without saying so. The chat's later messages wait meanwhile. */
const FAILURES = { withoutLinks: 2, givenUp: 10 };

export const LAST_SENT = "sent:";

/** A chat's latest send. The outbox may not have recorded it. */
export interface LastSent {
  place: Destination;
  time: number;
  key?: string;
  id: string;
}

const receiptSchema = z.object({ message_id: z.coerce.number().int() });

/** A temporary chat can be answered only through the group in which it began. */
export function temporaryChat({ message_type, sub_type, user_id, group_id, sender }: WireMessage): StateChanges {
  if (message_type !== "private") return {};
  return { [`through:${user_id}`]: sub_type === "group" ? (group_id ?? sender.group_id) : undefined };
}

export interface SendingNeeds {
  account(): Account;
  state(): ChannelState;
  loops: LoopGuard;
}

export class Sending {
  readonly #underWay = new Map<string, Promise<unknown>>();
  /** By a message's key, how often QQ has failed it for no known cause. */
  readonly #failures = new LRUCache<string, number>({ max: 1000 });

  constructor(private readonly needs: SendingNeeds) {}

  /** Waits a moment for the send that is under way in a chat. */
  async settled(place: Destination): Promise<void> {
    await within(RECEIPT_PATIENCE, this.#underWay.get(placeKey(place))).catch(() => {});
  }

  send(to: Destination, content: RichText | OutgoingFile, options: SendOptions): Promise<string> {
    const sending = this.#sendOnce(to, content, options).finally(() => this.#underWay.delete(placeKey(to)));
    this.#underWay.set(placeKey(to), sending);
    return sending;
  }

  async #sendOnce(to: Destination, content: RichText | OutgoingFile, options: SendOptions): Promise<string> {
    const { key, triedSince, replyTo } = options;
    const state = this.needs.state();
    const lastKey = LAST_SENT + placeKey(to);
    const last = triedSince === undefined ? undefined : await state.get<LastSent>(lastKey);
    if (key !== undefined && last?.key === key) return last.id;

    const parcel = this.#parcelOf(to, content, options);
    this.needs.loops.noteSent(to, replyTo);
    const hash =
      (triedSince === undefined ? undefined : await this.#arrived(to, parcel, triedSince)) ??
      (await this.#deliver(to, parcel, options, "bytes" in content));
    const ledger = new Ledger(state, to);
    const time = Math.floor(Date.now() / SECOND);
    const id = idOf(await ledger.add({ hash, time }));
    await state.save({ ...ledger.changes, [lastKey]: { place: to, time, key, id } satisfies LastSent });
    return id;
  }

  #parcelOf(to: Destination, content: RichText | OutgoingFile, { key = "", notify }: SendOptions): Parcel {
    const { me, flavour } = this.needs.account();
    if ("text" in content) {
      const parcel = textParcel(to, content, me, notify);
      return (this.#failures.get(key) ?? 0) < FAILURES.withoutLinks ? parcel : withoutLinks(parcel);
    }
    const parcel = fileParcel(content);
    const possible = "upload" in parcel && flavour === "lagrange" ? fileAsText(content, me) : parcel;
    if (!possible) throw refused("Lagrange uploads files only from its own disk");
    return possible;
  }

  /** The hash of a message of ours that shows the parcel. One that the ledger has is from another send. */
  async #arrived(to: Destination, parcel: Parcel, since: number): Promise<string | undefined> {
    const account = this.needs.account();
    const ledger = new Ledger(this.needs.state(), to);
    const from = (since - CLOCK_SKEW) / SECOND;
    const messages = await account.backTo(to, from).catch((error: unknown) => {
      // Some chats have no history to ask for, and a second message is better than none.
      if (error instanceof Refusal && !error.isTimeout && account.isOnline) return [];
      throw error;
    });
    for (const { message_id, user_id, time, message } of messages.toReversed()) {
      const isAlike = user_id === account.me.id && time >= from && shows(message, parcel);
      if (isAlike && !(await ledger.hasOurs(message_id))) return message_id;
    }
    return undefined;
  }

  /** Returns the message's hash. */
  async #deliver(to: Destination, parcel: Parcel, { key, replyTo }: SendOptions, isFile: boolean): Promise<string> {
    const account = this.needs.account();
    const began = Date.now();
    const quoted = "segments" in parcel ? await this.#quotable(to, replyTo) : undefined;
    try {
      const receipt = await this.#call(to, parcel, quoted, isFile ? FILE_DEADLINE : TEXT_DEADLINE);
      const hash = receiptSchema.safeParse(receipt).data?.message_id;
      if (hash) return String(hash);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.isTimeout) await pause(LATE_ARRIVAL);
      const hash = error.isTimeout && (await this.#arrived(to, parcel, began));
      if (hash) return hash;
      throw await this.#diagnosis(account, to, error, { key, isFile });
    }
    // An upload has no receipt. Past 32 bits, an id is no other message's.
    return (await this.#arrived(to, parcel, began).catch(() => undefined)) ?? String(randomInt(2 ** 32, 2 ** 47));
  }

  /** The hash to reply to, unless it has passed to another message. An unknown one would fail the send on Lagrange. */
  async #quotable(to: Destination, id: string | undefined): Promise<string | undefined> {
    if (id === undefined) return undefined;
    const [account, hash] = [this.needs.account(), hashIn(id)];
    const latest = await new Ledger(this.needs.state(), to).latest(hash);
    return (!latest || idOf(latest) === id) && (await account.target(to, hash)) ? hash : undefined;
  }

  async #call(to: Destination, parcel: Parcel, quoted: string | undefined, deadline: number): Promise<unknown> {
    const { link, flavour } = this.needs.account();
    // NapCat finds a temporary chat by itself. Given the group, it posts there if it cannot find the person.
    const isThrough = to.kind === "private" && flavour !== "napcat";
    const through = isThrough ? await this.needs.state().get<string>(`through:${to.chat}`) : undefined;
    const target = { ...addressed(to), ...(through && { group_id: Number(through) }) };
    if ("upload" in parcel) return link.call(`upload_${to.kind}_file`, { ...target, ...parcel.upload }, deadline);
    if ("nodes" in parcel)
      return link.call(`send_${to.kind}_forward_msg`, { ...target, messages: parcel.nodes }, deadline);
    // A recording stands alone in its message.
    const reply = quoted && parcel.segments[0]?.type !== "record" ? [{ type: "reply", data: { id: quoted } }] : [];
    return link.call(`send_${to.kind}_msg`, { ...target, message: [...reply, ...parcel.segments] }, deadline);
  }

  /** Nearly every failure has the same code, so its cause is looked for. */
  async #diagnosis(
    account: Account,
    to: Destination,
    error: Refusal,
    { key, isFile }: { key?: string; isFile: boolean },
  ): Promise<Error> {
    if (error.isUnknownAction || error.code === 1400) return refused(error.message);
    if (!(await account.checkOnline())) return new Error(`The QQ account is offline. ${LOGIN_FIX}`);
    if (to.kind === "group") {
      const groups = await account.groups().catch(unanswered);
      // Just after a login the list may still be empty.
      if (groups?.length && !groups.includes(to.chat)) return new DeliveryError({ kind: "gone" }, error.message);
      if ((await mayWrite(account, to).catch(unanswered)) === false)
        return new DeliveryError({ kind: "muted" }, error.message);
    }
    if (isFile && !error.isTimeout) return refused(error.message);
    const failures = (this.#failures.get(key ?? "") ?? 0) + 1;
    if (key !== undefined) this.#failures.set(key, failures);
    return failures < FAILURES.givenUp ? error : refused(error.message);
  }
}
