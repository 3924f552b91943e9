import querystring from "node:querystring";
import * as z from "zod";
import type { ConfigOf, ConfigShape } from "../api/setting.ts";
import { setting } from "../api/setting.ts";
import { SetupError } from "../lib/errors.ts";
import { LOCALES } from "../lib/text/locale.ts";
import { discord, matrix, qq } from "./platforms.ts";

const people = (): z.ZodType<number[]> => setting.list(setting.userId()).default([]);
const chats = (): z.ZodType<number[]> => setting.list(setting.id()).default([]);
const words = (): z.ZodType<string[]> => setting.list(setting.text()).default([]);

export const localeSetting = setting.choice(LOCALES, { zh: "zh-CN", zh_hans: "zh-CN", en_us: "en", en_gb: "en" });

/** The protocols of servers. A group may choose among these, and so never the model on this machine. */
export const PROVIDERS = ["openai_compatible", "openai_responses", "anthropic"] as const;
export type Provider = (typeof PROVIDERS)[number];

const basics = {
  BOT_TOKEN: setting
    .secret()
    .refine((token) => /^\d+:[\w-]+$/.test(token), "must look like 123456:ABC-DEF, as @BotFather gives it")
    .optional()
    .describe("The token from @BotFather. With no platform set, the bot chats in the terminal."),
  ADMIN_IDS: people().describe("The user ids of the operators. The bot tells you yours when you send it /start."),
  DATA_DIR: setting.text().default("data").describe("The folder for the database and other run-time state."),
  LOG_LEVEL: setting
    .choice(["debug", "info", "warn", "error", "silent"], {
      warning: "warn",
      critical: "error",
      fatal: "error",
      trace: "debug",
    })
    .default("info")
    .describe("How much to log."),
  LOCALE: localeSetting.default("en").describe("The language of the bot's own messages."),
  TIMEZONE: setting.timezone().default("Asia/Shanghai").describe("An IANA time zone."),
  PERSONA: setting.text().optional().describe("Who the bot is and how it talks, in your own words."),
  BOT_CALL_ALIASES: words().describe("Names that wake the bot without an @."),
};

const telegram = {
  TELEGRAM_API_ROOT: setting.url().default("https://api.telegram.org").describe("The Bot API server."),
  TELEGRAM_GLOBAL_RATE: setting.number().default(30).describe("Sends and edits a second, over all chats."),
  TELEGRAM_CHAT_RATE: setting.number().default(20).describe("Sends and edits in any one minute, in one chat."),
};

const access = {
  ALLOWED_CHAT_IDS: chats().describe("Groups that may use the bot, besides those allowed with /whitelist."),
  GROUP_ACCESS: setting
    .choice(["allowlist", "byok", "open"])
    .default("allowlist")
    .describe("Which other groups may use the bot: none, those that bring their own model key, or all."),
  PRIVATE_CHAT_ENABLED: setting.flag().default(false).describe("Answer private messages. Operators always may."),
  PRIVATE_ALLOWED_USER_IDS: people().describe("Who may chat in private, when that is enabled. Empty: anyone."),
  GUEST_MODE_ENABLED: setting.flag().default(true).describe("Answer mentions in chats that the bot is not in."),
  GUEST_ALLOWED_USER_IDS: setting
    .list(z.union([z.literal("*"), setting.userId()], "must be numeric Telegram ids, ids such as qq:123, or *"))
    .default([])
    .describe("Who may do that, besides the operators. `*`: anyone."),
  GUEST_MODE_MAX_REPLY_CHARS: setting.integer({ min: 1, max: 4096 }).default(800).describe("The longest such answer."),
  PRIVATE_NETWORK_ALLOWLIST: setting
    .list(setting.url())
    .default([])
    .describe("Origins on private addresses that `fetch_url` and groups' own endpoints may reach."),
  SECRET_KEY: setting
    .text()
    .refine((key) => key.length >= 16, "must have at least 16 characters; `openssl rand -hex 32` makes a good one")
    .optional()
    .describe("The master key that encrypts stored secrets. Unset: `<DATA_DIR>/secret.key`, made at first start."),
};

const model = {
  LLM_PROVIDER: setting
    .choice([...PROVIDERS, "local"])
    .default("openai_compatible")
    .describe("The model's protocol, or `local` for a model on this machine, which needs no other key."),
  LLM_API_BASE: setting.url().optional().describe("The model server's base URL, usually ending in `/v1`."),
  LLM_API_KEY: setting.secret().optional().describe("Its key. Local servers need none."),
  LLM_MODEL: setting
    .text()
    .optional()
    .describe("The model's name. For `local`: a GGUF file, or `hf:owner/repo:quant`."),
  LLM_FALLBACK_MODEL: setting
    .text()
    .optional()
    .describe("A second model, which answers while the first is down, or when its content filter refuses."),
  LLM_FALLBACK_API_BASE: setting
    .url()
    .optional()
    .describe("Its server. Unset: the first one's, with that key and protocol."),
  LLM_FALLBACK_API_KEY: setting.secret().optional().describe("The key of that server."),
  LLM_FALLBACK_PROVIDER: setting
    .choice(PROVIDERS)
    .default("openai_compatible")
    .describe("The protocol of that server."),
  LLM_TIMEOUT: setting
    .seconds()
    .default(120)
    .describe("Seconds that the model may stay silent. A stream that keeps coming does not time out."),
  LLM_TEMPERATURE: setting.number({ max: 2 }).optional().describe("Sent only when set."),
  LLM_MAX_TOKENS: setting.integer({ min: 1 }).optional().describe("The longest answer, in tokens."),
  CONTEXT_MAX_TOKENS: setting.integer({ min: 100 }).default(8000).describe("How much history a request carries."),
};

const downloads = {
  MODELS_DIR: setting
    .text()
    .optional()
    .describe("Where models that run on this machine, and their runtime, are kept. Unset: the user's cache folder."),
  HF_ENDPOINT: setting.url().optional().describe("A mirror of Hugging Face to download them from."),
  LOCAL_MODEL_THREADS: setting
    .integer({ min: 1, max: 1024 })
    .optional()
    .describe("How many cores `LLM_PROVIDER=local` may use. Unset: all."),
};

const loop = {
  STREAM_ENABLED: setting.flag().default(true).describe("Show a slow answer while it is being written."),
  AGENT_MAX_ROUNDS: setting.integer({ min: 1 }).default(10).describe("Tool rounds before the model must answer."),
  TEXT_TOOL_ENABLED: setting.flag().default(true).describe("Offer tools to the model."),
  GUEST_TOOL_ENABLED: setting.flag().default(true).describe("Offer search, fetch and time to guests."),
  TOOL_RESULT_MAX_CHARS: setting
    .integer({ min: 100 })
    .default(6000)
    .describe("The longest tool result that the model sees, cut notice included."),
  TOOL_SEARCH_CHARS: setting
    .integer()
    .default(10_000)
    .describe(
      "Past this many characters of MCP and seldom used tools, the model finds them by a search. 0: list all that fit.",
    ),
  PLUGINS: words().describe("Outside plugins to load: file paths or package names."),
  PLUGINS_DISABLED: words().describe("Names of plugins to leave out."),
  MAX_CONCURRENT_TURNS: setting.integer({ min: 1 }).default(256).describe("Turns that one process runs at once."),
};

const tokenPrices = z.strictObject({
  input: setting.number(),
  output: setting.number(),
  cached: setting.number().optional(),
  cache_write: setting.number().optional(),
});

const prices = {
  PRICES: setting
    .json(
      z.record(z.string(), z.union([setting.number(), tokenPrices], "must be a number, or have `input` and `output`")),
    )
    .default({})
    .describe(
      "What your keys cost, for showing use in money: by a model's name for a million tokens, and by a service's for one use.",
    )
    .meta({ console: true }),
  PRICE_CURRENCY: setting
    .text()
    .transform((code) => code.toUpperCase().replace("RMB", "CNY"))
    .pipe(z.string().regex(/^[A-Z]{3}$/, "must be a currency's code, such as USD or CNY"))
    .default("USD")
    .describe("The currency of those prices."),
};

const limits = {
  USER_TURNS_PER_MINUTE: setting.number().default(10).describe("Questions a minute from one member, over all chats."),
  GROUP_DAILY_TOKENS: setting
    .integer()
    .default(2_000_000)
    .describe("Tokens a day on the operator's key, for one chat."),
  USER_DAILY_TOKENS: setting.integer().default(500_000).describe("The same for one member, over all chats."),
  TOTAL_DAILY_TOKENS: setting.integer().default(20_000_000).describe("The same for the whole bot."),
  HISTORY_RETENTION_DAYS: setting
    .integer()
    .default(0)
    .describe("Days after which messages are erased. A group may choose fewer."),
};

const operations = {
  HTTP_PORT: setting
    .integer({ min: 1, max: 65_535 })
    .optional()
    .describe("Serves `/healthz`, `/metrics` and the webhook."),
  HTTP_HOST: setting.text().default("127.0.0.1").describe("The address that it listens on."),
  WEBHOOK_URL: setting
    .text()
    .refine((url) => url.startsWith("https://") && URL.canParse(url), "must be a URL that starts with https://")
    .optional()
    .describe("A public URL at which Telegram delivers updates, in place of polling. Its path is the route."),
  DATABASE_URL: setting
    .text()
    .refine((url) => /^postgres(ql)?:\/\//.test(url), "must start with postgres://")
    .optional()
    .describe("A PostgreSQL database, which several processes may share. Unset: SQLite in `DATA_DIR`."),
};

const webConsole = {
  WEB_PANEL_ENABLED: setting.flag().default(false).describe("Serves the web console."),
  WEB_PANEL_HOST: setting.text().default("127.0.0.1").describe("The address that it listens on."),
  WEB_PANEL_PORT: setting.integer({ min: 1, max: 65_535 }).default(7860).describe("Its port."),
  WEB_PANEL_PUBLIC_BASE_URL: setting
    .url()
    .optional()
    .describe(
      "The address at which people reach it, such as `https://example.org/skald`. Sign-in links start with it.",
    ),
  WEB_PANEL_ACCESS_TOKEN: setting
    .text()
    .optional()
    .describe("A Bearer token that gives scripts the operator's rights in its API."),
};

/** The runtime's own keys, under the headings of the reference page. Plugins add theirs. */
const CORE_SECTIONS: Record<string, ConfigShape> = {
  Basics: basics,
  Telegram: telegram,
  Discord: discord,
  QQ: qq,
  Matrix: matrix,
  Access: access,
  Model: { ...model, ...downloads },
  "Agent loop": loop,
  Limits: limits,
  Prices: prices,
  Operations: operations,
  Console: webConsole,
};

export function sectionsOf(
  plugins: readonly { name: string; config?: ConfigShape }[],
): [heading: string, shape: ConfigShape][] {
  const fromPlugins = plugins.flatMap(({ name, config }): [string, ConfigShape][] =>
    config ? [[`Plugin ${name}`, config]] : [],
  );
  return [...Object.entries(CORE_SECTIONS), ...fromPlugins];
}

const platforms = { ...discord, ...qq, ...matrix };

export const coreShape = {
  ...basics,
  ...telegram,
  ...platforms,
  ...access,
  ...model,
  ...downloads,
  ...loop,
  ...limits,
  ...prices,
  ...operations,
  ...webConsole,
};

/** The runtime's keys, typed, beside those of the plugins. */
export type Config = ConfigOf<typeof coreShape>;

/** These are read once, as the process starts. The runtime's other keys are live. */
const READ_AT_START: ReadonlySet<string> = new Set([
  ...Object.keys({ ...operations, ...downloads, ...webConsole, ...platforms }),
  ...(["BOT_TOKEN", "TELEGRAM_API_ROOT", "DATA_DIR", "LOG_LEVEL", "SECRET_KEY", "PLUGINS"] satisfies (keyof Config)[]),
]);

/** These are in use before the data is open, or decide who gets into the console, so it cannot set them. */
export const NEEDED_BEFORE_DATA: ReadonlySet<string> = new Set(
  [...READ_AT_START].filter((key) => key !== "BOT_TOKEN" && !(key in platforms)),
);

export function isLiveCoreKey(key: string): boolean {
  return key in coreShape && !READ_AT_START.has(key);
}

/** The keys of a plugin that are marked as live. */
export function markedLive(shape: ConfigShape): string[] {
  return Object.keys(shape).filter((key) => shape[key]?.meta?.()?.live === true);
}

/** The runtime's keys that came after the first release. A plugin that declares one keeps it. */
export const LATER_KEYS: readonly string[] = Object.keys({ ...downloads, ...prices, ...webConsole, ...platforms });

/** Where the config holds a plugin's value of such a key, while the runtime's own has its default. */
export function yieldedKey(key: string): string {
  return `plugin:${key}`;
}

export function configSchema(pluginShapes: ConfigShape[]): z.ZodObject<ConfigShape> {
  const taken = pluginShapes.flatMap(Object.keys).find((key) => key in coreShape && !LATER_KEYS.includes(key));
  if (taken) throw new SetupError(`A plugin declares ${taken}, which is one of Skald's own keys.`);
  return z.object(Object.assign({}, coreShape, ...pluginShapes));
}

export function isSecretKey(name: string): boolean {
  return /_(KEY|TOKEN|SECRET|PASSWORD)$/.test(name);
}

/** Every secret in a config: the values of keys named as secrets, and passwords inside URLs. */
export function secretsIn(config: object): string[] {
  return Object.entries(config).flatMap(([name, value]) => {
    if (typeof value !== "string") return [];
    if (isSecretKey(name)) return [value];
    const password = (/^\w+:\/\/[^/:@]*:([^/]+)@/.exec(value) ??
      /^\w+:\/\/.*[?&](?:password|access_token)=([^&]+)/.exec(value))?.[1];
    return password ? [password, querystring.unescape(password)] : [];
  });
}
