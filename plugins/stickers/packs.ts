// Which packs a chat has: its own, and the operator's.
import {
  type Chat,
  type ChatPlatform,
  describeError,
  type GroupSetting,
  type Host,
  inEachLocale,
  type Locale,
  Refused,
  type Scope,
  setting,
} from "skald-bot/plugin";
import { Shelf } from "./shelf.ts";
import { words } from "./texts.ts";

const MAX_PACKS = 10;

/** A setting, so that a turn knows it without a query. Only `add`, which checks a pack first, offers to change it. */
const ownPacks: GroupSetting<string[]> = {
  key: "skald_sticker_packs",
  label: inEachLocale((locale) => words[locale].title),
  schema: setting.list(setting.text()),
  default: [],
};

/** Packs and models differ in variation selectors, skin tones and gender signs. */
export function bare(emoji: string): string {
  return emoji.replace(/\u200d[♀♂]|\ufe0f|\p{Emoji_Modifier}|\s/gu, "");
}

export class Packs {
  readonly #shelf: Shelf;
  readonly #platforms = new Map<number, ChatPlatform>();

  constructor(
    private readonly host: Pick<Host, "log" | "chat">,
    public operators: string[],
  ) {
    this.#shelf = new Shelf(host.log);
  }

  /** Fetches the operator's, so that a wrong name is reported at once. It is not waited for, nor does it fail. */
  stock(newcomer?: ChatPlatform): void {
    if (newcomer?.can("sticker")) this.#platforms.set(newcomer.bot.id, newcomer);
    for (const platform of this.#platforms.values())
      for (const name of this.operators) void this.#shelf.get(platform, name);
  }

  /** As they are now, and not as they were when the handle was made. */
  async ownNow({ id }: Chat): Promise<string[]> {
    return (await this.host.chat(id)).setting(ownPacks);
  }

  #namesIn(chat: Chat): string[] {
    return chat.can("sticker") ? [...chat.setting(ownPacks), ...this.operators] : [];
  }

  hasAny(chat: Chat): boolean {
    return this.#namesIn(chat).some((name) => !this.#shelf.isMissing(chat, name));
  }

  /** The ids of the chat's stickers, by their `bare` emoji. */
  async byEmoji(chat: Chat): Promise<Map<string, string[]>> {
    const packs = await Promise.all(this.#namesIn(chat).map((name) => this.#shelf.get(chat, name)));
    const found = new Map<string, string[]>();
    for (const { id, emoji } of packs.flatMap((pack) => pack?.stickers ?? []))
      found.set(bare(emoji), [...(found.get(bare(emoji)) ?? []), id]);
    return found;
  }

  /** Returns words on what was done, or throws `Refused`. */
  async add({ chat, signal, audit }: Scope, typed: string, locale: Locale): Promise<string> {
    const say = words[locale];
    const pack = await chat.stickerPack(typed).catch((error: unknown) => {
      throw new Refused(say.notAdded(describeError(error)));
    });
    this.#shelf.put(chat, pack);
    await chat.exclusively(signal, async () => {
      const names = await this.ownNow(chat);
      if (names.includes(pack.name)) return;
      if (names.length >= MAX_PACKS) throw new Refused(say.notAdded(say.tooMany(MAX_PACKS)));
      await chat.changeSetting(ownPacks, [...names, pack.name]);
      await audit(inEachLocale((each) => words[each].added(pack.name)));
    });
    return say.added(pack.name);
  }

  remove({ chat, signal, audit }: Scope, isMeant: (name: string) => boolean): Promise<void> {
    return chat.exclusively(signal, async () => {
      const names = await this.ownNow(chat);
      const gone = names.find(isMeant);
      if (!gone) return;
      await chat.changeSetting(
        ownPacks,
        names.filter((name) => name !== gone),
      );
      await audit(inEachLocale((locale) => words[locale].removed(gone)));
    });
  }
}
