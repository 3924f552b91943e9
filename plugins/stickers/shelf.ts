// The packs that have been fetched. It holds only what any user of the platform can see.
import {
  type ChatPlatform,
  DAY,
  DeliveryError,
  describeError,
  HOUR,
  type Logger,
  MINUTE,
  type StickerPack,
} from "skald-bot/plugin";

const PACKS_KEPT = 300;
const FETCH_AGAIN = { found: DAY, missing: HOUR, unreachable: 5 * MINUTE };

interface Slot {
  pack?: StickerPack;
  /** The platform says that there is none such. */
  isMissing?: boolean;
  staleAt: number;
  fetching?: Promise<void>;
}

/** A sticker's id holds for one bot on one platform. */
const keyOf = (platform: ChatPlatform, name: string): string => `${platform.bot.id} ${name}`;

export class Shelf {
  /** The least recently used first. */
  readonly #slots = new Map<string, Slot>();

  constructor(private readonly log: Logger) {}

  isMissing(platform: ChatPlatform, name: string): boolean {
    const slot = this.#slots.get(keyOf(platform, name));
    return slot?.isMissing === true && slot.staleAt > Date.now();
  }

  /** A stale pack serves while it is fetched again, and for as long as the platform cannot be reached. */
  async get(platform: ChatPlatform, name: string): Promise<StickerPack | undefined> {
    const slot = this.#slot(keyOf(platform, name));
    if (slot.staleAt <= Date.now()) slot.fetching ??= this.#fetch(slot, platform, name);
    if (!slot.pack) await slot.fetching;
    return slot.pack;
  }

  put(platform: ChatPlatform, pack: StickerPack): void {
    const slot = this.#slot(keyOf(platform, pack.name));
    Object.assign(slot, { pack, isMissing: false, staleAt: Date.now() + FETCH_AGAIN.found });
  }

  #slot(key: string): Slot {
    const slot = this.#slots.get(key) ?? { staleAt: 0 };
    this.#slots.delete(key);
    this.#slots.set(key, slot);
    const [oldest = ""] = this.#slots.keys();
    if (this.#slots.size > PACKS_KEPT) this.#slots.delete(oldest);
    return slot;
  }

  async #fetch(slot: Slot, platform: ChatPlatform, name: string): Promise<void> {
    try {
      slot.pack = await platform.stickerPack(name);
      slot.isMissing = false;
    } catch (error) {
      this.log.warn(`The sticker pack ${name} is left out: ${describeError(error)}`);
      slot.isMissing = error instanceof DeliveryError && error.failure.kind === "refused";
      if (slot.isMissing) slot.pack = undefined;
    }
    slot.staleAt = Date.now() + FETCH_AGAIN[slot.pack ? "found" : slot.isMissing ? "missing" : "unreachable"];
    slot.fetching = undefined;
  }
}
