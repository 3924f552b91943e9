// The free rules. They settle the clear cases at either end, and leave the rest to a model.
import type { Message } from "skald-bot/plugin";

/** A Chinese character counts as three. */
const SHORT = 40;
const READ_CHARS = 4096;

/** A way to reach the sender, or to leave the chat. */
const CONTACT =
  /https?:\/\/|\bt\.me\b|[a-z\d]\.(?:com|net|org|io|me|cc|cn|co|ru|top|xyz|vip|app|ly|link|site)\b|@[a-z]\w{3}|\d{7}|\b(?:dm|pm|inbox|message|text|contact|write to) me\b|whats ?app|\b(?:vx|wx|qq)\b|\bmy (?:bio|profile)\b/;
const CHINESE_CONTACT =
  /[微薇威]信|加[我v微薇]|私[聊信我]|[联聯][系繫]我|扣扣|[看点點]我?(?:主[页頁]|[简簡]介|[头頭]像)/;

const BAIT = [
  /\b(?:earn|make|made)\b.{0,20}(?:[$€£]\s?\d|\d\s?(?:[$€£]|usd))/,
  /\b(?:guaranteed|risk.free|passive income|double your|daily profit)/,
  /\b(?:airdrop|giveaway|free (?:money|crypto|spins|nft)|claim (?:now|your))/,
  /\b(?:usdt|bitcoin|crypto|forex|binary options|trading signals)\b/,
  /\b(?:casino|betting|jackpot)\b/,
  /\b(?:onlyfans|nudes|hot (?:girls|singles)|escorts?)\b/,
  /\b(?:cheap|buy) (?:followers|likes|accounts|views)\b/,
  /\b(?:work from home|no experience|limited (?:spots|slots|offer))/,
];
const CHINESE_BAIT = [
  /[日月](?:[赚賺入]|[结結])|[稳穩躺][赚賺]|包[赚賺赔賠]|高收益/,
  /兼[职職]|刷[单單]|[无無]需[经經][验驗]|在家就能|招代理/,
  /博彩|娱乐城|百家[乐樂]|六合彩|彩金|[首充]充送/,
  /[约約]炮|裸聊|上[门門]服[务務]|成人[视視][频頻]/,
  /空投|[带帶][单單]|跑分|洗[钱錢]|[出收]u(?![a-z])|[荐薦]股|[内內]幕消息/,
  /代[开開].{0,2}[发發]票|[办辦][证證]|[无無]抵押|秒到[账賬]|[涨漲]粉/,
  /免[费費][领領]|名[额額]有限/,
];

export type Impression = "harmless" | "unclear" | "spam";

/** The name is read too, since many advertise there and say only hello. */
export function impressionOf(
  { sender, text, forwardedFrom }: Pick<Message, "sender" | "text" | "forwardedFrom">,
  botUsername: string,
): Impression {
  const plain = (words: string): string =>
    words
      .slice(0, READ_CHARS)
      .normalize("NFKC")
      .replace(/\p{Cf}/gu, "")
      .toLowerCase();
  const said = plain(text).replaceAll(`@${botUsername.toLowerCase()}`, "");
  const all = `${plain(sender.name)}\n${said}`;
  // Spammers put spaces and marks between the characters of a word.
  const packed = all.replace(/[^\p{L}\p{N}\n]/gu, "");
  const hasContact = CONTACT.test(all) || CHINESE_CONTACT.test(packed);
  const baits = BAIT.filter((bait) => bait.test(all)).length + CHINESE_BAIT.filter((bait) => bait.test(packed)).length;
  if (hasContact && baits >= 2) return "spam";
  const length = said.trim().length + 2 * (said.match(/\p{sc=Han}/gu)?.length ?? 0);
  return hasContact || baits || length > SHORT || (forwardedFrom !== undefined && said) ? "unclear" : "harmless";
}
