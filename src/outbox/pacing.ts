import type { Rate } from "../api/channel.ts";
import type { ChatAddress } from "../api/events.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { LimitStore } from "../store/limits.ts";

/** The share of each rate that previews leave for real messages. */
const RESERVED = 0.3;

type Target = Pick<ChatAddress, "channel" | "kind"> & { chatId: number };

/** Each channel's rate limits, and the waits that it asks for. */
export class Pacing {
  constructor(
    private readonly limits: LimitStore,
    private readonly gateway: Gateway,
  ) {}

  #chatRate({ channel, kind }: Target): Rate {
    const { chatRate } = this.gateway.profile(channel).limits;
    // All guests share one chat here, but each is somewhere else.
    return kind === "guest" ? { ...chatRate, count: 0 } : chatRate;
  }

  /** The milliseconds until the chat may be written to. It holds nothing meanwhile that other chats need. */
  async blockedFor(to: Target, spare = 0): Promise<number> {
    const { limits } = this;
    return (
      (await limits.pausedFor(`pause:${to.chatId}`)) || limits.fullFor(`sent:${to.chatId}`, this.#chatRate(to), spare)
    );
  }

  /** Takes a place in the channel's overall rate, and returns the milliseconds until it has come. */
  reserve({ channel }: Target): Promise<number> {
    return this.limits.reserve(`send:${channel}`, this.gateway.profile(channel).limits.overallRate);
  }

  /** The same for something that can be skipped: only if there is room to spare right now. */
  async takeSpare(to: Target): Promise<boolean> {
    const { overallRate } = this.gateway.profile(to.channel).limits;
    const spareOf = ({ count }: Rate): number => Math.ceil(count * RESERVED);
    if (await this.blockedFor(to, spareOf(this.#chatRate(to)))) return false;
    return this.limits.tryTake(`send:${to.channel}`, overallRate, { spare: spareOf(overallRate) });
  }

  /** Counts a call against the chat's rate. Counted once it has ended, it cannot come closer to later ones. */
  noteSent(to: Target, limits: LimitStore = this.limits): Promise<void> {
    return limits.noteUse(`sent:${to.chatId}`, this.#chatRate(to));
  }

  pause({ chatId }: Target, ms: number): Promise<void> {
    return this.limits.pause(`pause:${chatId}`, ms);
  }
}
