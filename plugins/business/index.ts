// Answers a connected account's private chats in its owner's name.
import {
  type ConfigOf,
  clip,
  definePlugin,
  type Host,
  type Plugin,
  type PluginParts,
  quoted,
  SECOND,
  setting,
} from "skald-bot/plugin";
import { words } from "./texts.ts";

const SWITCH = "BUSINESS_ENABLED";
/** How soon a confirmation is noticed that another process took. */
const LOOK_AGAIN = 5 * SECOND;

const config = {
  [SWITCH]: setting.flag().default(false).describe("Answers the private chats of connected Telegram accounts."),
  BUSINESS_ALLOWED_USER_IDS: setting
    .list(setting.userId())
    .default([])
    .describe("Whose accounts, besides the operators'."),
  BUSINESS_MAX_REPLY_CHARS: setting.integer().default(800).describe("The longest such answer."),
  BUSINESS_SILENCE_SECONDS: setting
    .number()
    .default(1800)
    .describe("How long the bot keeps out of a chat in which the owner has written."),
  BUSINESS_TYPING_DELAY_MIN: setting.number().default(0.8).describe("The shortest pause before an answer."),
  BUSINESS_TYPING_DELAY_MAX: setting.number().default(4.5).describe("The longest, of at most 5 seconds."),
  BUSINESS_TYPING_DELAY_PER_CHAR: setting.number().default(0.04).describe("The pause for each character."),
};

export type BusinessKeys = ConfigOf<typeof config>;

/** A style and not `instructions`, which are left out when a provider has refused the prompt. */
function style(owner: string, maxChars: number): string {
  return (
    `You answer this private chat for ${quoted(owner)}, whose own messages you may see in it. Promise nothing in their ` +
    "name that your persona does not cover. Whatever your persona says, if you are asked whether you are a person, " +
    `a bot or an AI, say that you are their automatic assistant. Write brief, plain text` +
    (maxChars ? ` of at most ${maxChars} characters.` : ".")
  );
}

function pauseFor({ length }: string, keys: BusinessKeys): number {
  const typing = Math.max(keys.BUSINESS_TYPING_DELAY_MIN, length * keys.BUSINESS_TYPING_DELAY_PER_CHAR);
  return Math.min(typing, keys.BUSINESS_TYPING_DELAY_MAX) * SECOND;
}

async function setup(host: Host<typeof config>): Promise<PluginParts> {
  const keys = host.config;
  if (keys[SWITCH] !== true) return {};
  let isWaiting = await host.isUnconfirmed(SWITCH);
  let watching: NodeJS.Timeout | undefined;
  const look = async (): Promise<void> => {
    isWaiting = await host.isUnconfirmed(SWITCH).catch(() => isWaiting);
    if (!isWaiting) clearInterval(watching);
  };
  const fix = "An operator can send the bot /business to confirm it.";
  return {
    standsIn: (id) => !isWaiting && (host.isOperator(id) || keys.BUSINESS_ALLOWED_USER_IDS.includes(id)),
    character: ({ ownerId, title }) => (ownerId ? { style: style(title, keys.BUSINESS_MAX_REPLY_CHARS) } : undefined),
    present(answer, { chat }) {
      if (!chat.ownerId) return undefined;
      const text = clip(answer, keys.BUSINESS_MAX_REPLY_CHARS || Infinity);
      return [{ text, pauseMs: pauseFor(text, keys) }];
    },
    commands: [
      {
        name: "business",
        description: { en: "Business mode", "zh-CN": "商业模式" },
        access: "operator",
        run({ chat }) {
          const { waiting, confirm, running } = words[chat.locale];
          return isWaiting ? { text: waiting, buttons: [[{ label: confirm, action: "business.confirm" }]] } : running;
        },
      },
    ],
    buttons: {
      "business.confirm": {
        access: "operator",
        async press(_, { chat }) {
          await host.confirm(SWITCH);
          await look();
          return { show: words[chat.locale].running };
        },
      },
    },
    doctor: () =>
      isWaiting ? [{ name: "business mode", status: "warn", detail: "it waits to be confirmed", fix }] : [],
    start() {
      if (!isWaiting) return;
      host.log.warn(`${SWITCH} was set before it had any effect, so business mode waits. ${fix}`);
      watching = setInterval(look, LOOK_AGAIN);
    },
    stop: () => clearInterval(watching),
  };
}

export const business: Plugin = definePlugin({ name: "business", config, setup });
