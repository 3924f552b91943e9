// Listens on one connection, and watches for the ways in which that goes silent.

import { once, setMaxListeners } from "node:events";
import { LRUCache } from "lru-cache";
import type { Destination } from "../../api/channel.ts";
import type { PlatformAccess } from "../../api/platform.ts";
import { MINUTE, pause, SECOND } from "../../lib/time.ts";
import { LOGIN_FIX } from "./account.ts";
import { Intake, type IntakeNeeds } from "./intake.ts";
import { type Frame, unanswered } from "./link.ts";
import { answerRequest } from "./requests.ts";
import { isAdminRole, messageSchema, noticeSchema, requestSchema } from "./wire.ts";

export interface Watch {
  /** How often it looks. A connection that has been silent for this long is asked whether it lives. */
  everyMs: number;
  /** With no message for this long, the busiest chats' histories show whether there really was none. */
  quietMs: number;
}

export const WATCH: Watch = { everyMs: 30 * SECOND, quietMs: 2 * MINUTE };

const CHATS_PROBED = 3;

export class Listener {
  readonly #intake: Intake;
  /** By user, the group in which they last wrote as an admin. */
  readonly #admins = new LRUCache<string, string>({ max: 2000 });
  #wasOnline = true;
  #isDeaf = false;
  #messageAt = performance.now();

  constructor(
    private readonly needs: IntakeNeeds,
    private readonly access: PlatformAccess,
    private readonly watch: Watch,
  ) {
    setMaxListeners(0, needs.signal);
    this.#intake = new Intake(needs);
  }

  get isReceiving(): boolean {
    return this.needs.account.isOnline && !this.#isDeaf && !this.needs.signal.aborted;
  }

  /** Runs until the signal aborts. A failure closes the link. */
  async run(): Promise<void> {
    const { account, waiting, signal } = this.needs;
    account.link.onEvent((frame) => signal.aborted || this.#aside(this.#hear(frame)));
    this.#noteStatus();
    this.#aside(this.#intake.catchUp([...waiting.values()].map(({ place }) => place)));
    let places: Destination[] | undefined;
    const catchUp = async (): Promise<void> => {
      places ??= await this.#places();
      await this.#intake.catchUp(places ?? []);
    };
    this.#aside(this.#repeat(catchUp));
    this.#aside(this.#repeat(() => this.#check()));
    if (!signal.aborted) await once(signal, "abort");
  }

  async #repeat(work: () => Promise<void>): Promise<void> {
    const { signal } = this.needs;
    while (!signal.aborted) {
      await work();
      await pause(this.watch.everyMs, signal);
    }
  }

  /** After the next connection, the history brings what this work has not stored. */
  #aside(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.needs.signal.aborted || this.needs.account.link.close(error));
  }

  async #places(): Promise<Destination[] | undefined> {
    return this.needs.account.isOnline ? this.needs.backfill.places().catch(unanswered) : undefined;
  }

  async #catchUpEverywhere(): Promise<void> {
    this.#intake.doubt();
    await this.#intake.catchUp((await this.#places()) ?? []);
  }

  #noteStatus(): void {
    const { account, log } = this.needs;
    if (account.isOnline === this.#wasOnline) return;
    this.#wasOnline = account.isOnline;
    if (account.isOnline) {
      log.info("the QQ account is online again");
      this.#aside(this.#catchUpEverywhere());
    } else log.error(`The QQ account is offline. ${LOGIN_FIX}`);
  }

  async #check(): Promise<void> {
    const { account, log } = this.needs;
    const { everyMs, quietMs } = this.watch;
    if (!account.isOnline || performance.now() - account.link.heardAt >= everyMs) await account.checkOnline();
    this.#noteStatus();
    if (!account.isOnline || performance.now() - this.#messageAt < quietMs) return;
    const began = performance.now();
    this.#messageAt = began;
    if (this.#isDeaf) return this.#catchUpEverywhere();
    const probed = (await this.#places())?.slice(0, CHATS_PROBED) ?? [];
    this.#intake.doubt(probed);
    if (!(await this.#intake.catchUp(probed)) || this.#messageAt > began) return;
    this.#isDeaf = true;
    log.error("The OneBot program looks online but reports no messages, so they come late. Restart it.");
    await this.#catchUpEverywhere();
  }

  #setOnline(isOnline: boolean): void {
    this.needs.account.isOnline = isOnline;
    this.#noteStatus();
  }

  async #hear(frame: Frame): Promise<void> {
    const { post_type, meta_event_type, notice_type, status } = frame;
    if (meta_event_type === "heartbeat") this.#setOnline(Object(status).online !== false);
    else if (notice_type === "bot_offline") this.#setOnline(false);
    else if (post_type === "message") await this.#hearMessage(frame);
    else if (post_type === "notice") await this.#hearNotice(frame);
    else if (post_type === "request") await this.#hearRequest(frame);
  }

  async #hearMessage(frame: Frame): Promise<void> {
    const { data: wire, error: err } = messageSchema.safeParse(frame);
    const chat = wire?.message_type === "group" ? wire.group_id : wire?.user_id;
    if (!wire || !chat) return this.needs.log.warn({ err }, "skipped a malformed message");
    if (wire.user_id === this.needs.account.me.id) return;
    [this.#messageAt, this.#isDeaf] = [performance.now(), false];
    this.#setOnline(true);
    if (wire.message_type === "group" && isAdminRole(wire.sender)) this.#admins.set(wire.user_id, chat);
    await this.#intake.take({ kind: wire.message_type, chat }, wire);
  }

  async #hearNotice(frame: Frame): Promise<void> {
    const notice = noticeSchema.safeParse(frame).data;
    if (!notice) return;
    const { group_id, user_id, notice_type } = notice;
    if (notice_type.startsWith("group_") && group_id)
      await this.#intake.take({ kind: "group", chat: group_id }, notice);
    else if (["friend_recall", "offline_file"].includes(notice_type) && user_id !== this.needs.account.me.id)
      await this.#intake.take({ kind: "private", chat: user_id }, notice);
  }

  async #hearRequest(frame: Frame): Promise<void> {
    const { account, log } = this.needs;
    const request = requestSchema.safeParse(frame).data;
    if (!request) return;
    await answerRequest(account, this.access, request, (user) => this.#admins.get(user)).catch((err: unknown) =>
      log.warn({ err }, "could not answer a request"),
    );
  }
}
