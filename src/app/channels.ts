import * as z from "zod";
import type { BusinessKeys } from "../../plugins/business/index.ts";
import type { Channel } from "../api/channel.ts";
import type { Plugin } from "../api/contract.ts";
import { TELEGRAM, TelegramChannel } from "../channels/telegram/index.ts";
import { TERMINAL, TERMINAL_CHAT_ID } from "../channels/terminal/index.ts";
import type { GatewayNeeds } from "../gateway/gateway.ts";
import { channelContextFor } from "../host/host.ts";
import { isEnabled } from "../host/plugins.ts";
import { describeError, SetupError } from "../lib/errors.ts";
import { SECOND } from "../lib/time.ts";
import { isPlatformSet, lackOf, PLATFORM_NAMES, withPlatform } from "./platforms.ts";
import type { Setup } from "./setup.ts";

/** Telegram's ids and the terminal's are kept as they are, and every bare number but the terminal's chat is Telegram's. */
export const NATIVE_CHANNELS: GatewayNeeds["native"] = {
  names: [TELEGRAM, TERMINAL],
  channelOf: (id) => (id === TERMINAL_CHAT_ID ? TERMINAL : TELEGRAM),
};

const method = z.custom((value) => typeof value === "function", "must be a function");
const rate = z.object({ count: z.number().min(0), ms: z.number().min(0) });
const channelSchema = z.object({
  name: z.string().regex(/^[a-z][a-z\d_-]{0,31}$/, "must be small letters, digits, _ and -"),
  limits: z.object({ textChars: z.int().min(200), fileBytes: z.number().min(0), chatRate: rate, overallRate: rate }),
  can: z.object({}),
  connect: method,
  listen: method,
  send: method,
  isAdmin: method,
  download: method,
});

async function telegramOf({ config, log, fetch }: Setup): Promise<Channel[]> {
  const { BOT_TOKEN: token, TELEGRAM_API_ROOT: apiRoot, WEBHOOK_URL: webhookUrl } = config.current;
  const rates = () => ({
    perChatMinute: config.current.TELEGRAM_CHAT_RATE,
    perSecond: config.current.TELEGRAM_GLOBAL_RATE,
  });
  if (!token) return [];
  const access = { token, apiRoot, fetch, log };
  const telegram = new TelegramChannel({ ...access, webhookUrl, rates });
  const keys = () => config.current as Partial<BusinessKeys>;
  if (keys().BUSINESS_ENABLED !== true) return [telegram];
  const { BusinessChannel } = await import("../channels/telegram/business.ts");
  const silenceMs = (): number => (keys().BUSINESS_SILENCE_SECONDS ?? 0) * SECOND;
  return [telegram, new BusinessChannel(telegram, { ...access, silenceMs })];
}

function channelOfPlugin(setup: Setup, plugin: Plugin, taken: string[]): Channel | undefined {
  try {
    const channel = plugin.channel?.(channelContextFor(setup, plugin, setup.config.current));
    if (!channel) return undefined;
    const checked = channelSchema.safeParse(channel);
    if (!checked.success) throw new Error(z.prettifyError(checked.error));
    if (taken.includes(channel.name)) throw new Error(`the name ${channel.name} is taken`);
    return channel;
  } catch (error) {
    throw new SetupError(`The channel of plugin ${plugin.name} cannot be used: ${describeError(error)}`);
  }
}

/** Every platform that the config sets. Nothing is connected yet. */
export async function platformsOf(setup: Setup): Promise<Channel[]> {
  const config = setup.config.current;
  const channels = await telegramOf(setup);
  for (const { plugin } of setup.installed.filter((one) => isEnabled(one.plugin, config))) {
    const channel = channelOfPlugin(setup, plugin, [...NATIVE_CHANNELS.names, ...channels.map(({ name }) => name)]);
    if (channel) channels.push(channel);
  }
  for (const name of PLATFORM_NAMES) {
    const lack = lackOf(name, config);
    if (lack) setup.log.warn(lack);
    if (!isPlatformSet(name, config)) continue;
    if (channels.some((channel) => channel.name === name))
      setup.log.warn(`A plugin has a channel named ${name}, so Skald's own is left out.`);
    else channels.push(await withPlatform(name, setup, config, ({ open }, access) => open(access)));
  }
  return channels;
}
