import { type Capabilities, DeliveryError, type StickerPack } from "../../api/channel.ts";
import { isRefusal, type TelegramClient } from "./client.ts";
import { addressed, delivering, replying } from "./delivery.ts";

const LINK = /^(?:(?:https?:\/\/)?(?:www\.)?(?:t\.me|telegram\.(?:me|dog))\/addstickers\/|tg:\/\/addstickers\?set=)/i;

/** The short name in what someone has typed or pasted. */
function packName(typed: string): string | undefined {
  return /^@?(\w{1,64})\/?(?:[?#&].*)?$/.exec(typed.normalize("NFKC").trim().replace(LINK, ""))?.[1];
}

async function readPack(client: TelegramClient, typed: string): Promise<StickerPack> {
  const refused = (cause: string): Error => new DeliveryError({ kind: "refused" }, cause);
  const name = packName(typed);
  if (!name) throw refused("that is neither a pack's short name nor a link such as https://t.me/addstickers/Name");
  const asking = client.call((api, signal) => api.getStickerSet({ name }, signal));
  const set = await delivering(
    client,
    asking.catch((error: unknown) => (isRefusal(error, /stickerset_invalid/i) ? undefined : Promise.reject(error))),
  );
  if (!set) throw refused(`Telegram has no sticker pack named ${name}`);
  if (set.sticker_type === "custom_emoji") throw refused(`${name} holds custom emoji, which are not stickers`);
  return { name: set.name, stickers: set.stickers.flatMap(({ file_id: id, emoji }) => (emoji ? { id, emoji } : [])) };
}

export function stickers(client: TelegramClient): Capabilities["sticker"] {
  return {
    pack: (typed) => readPack(client, typed),
    async send(to, sticker, { replyTo }) {
      const message = { ...addressed(to), sticker, reply_parameters: replying(replyTo) };
      const sending = client.call((api, signal) => api.sendSticker(message, signal));
      return String((await delivering(client, sending)).message_id);
    },
  };
}
