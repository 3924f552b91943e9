import * as prompts from "@clack/prompts";
import { setting } from "../api/setting.ts";
import { examinePlatform } from "../app/doctor.ts";
import { isPlatformSet, PLATFORM_NAMES } from "../app/platforms.ts";
import type { Setup } from "../app/setup.ts";
import { checkTelegram } from "../channels/telegram/doctor.ts";
import { PLATFORM_KEYS, type PlatformName } from "../config/platforms.ts";
import { type Config, coreShape } from "../config/schema.ts";
import { type Answers, answered, ask, askChecked } from "./init-questions.ts";

/** A token does not follow to another server. */
async function askForServer(name: "qq" | "matrix", current: Config, questions: [string, string]): Promise<Answers> {
  const { url, token, needs } = PLATFORM_KEYS[name];
  const address = await ask(url, questions[0], current[url], true);
  const kept = address === current[url] ? current[token] : undefined;
  return { [url]: address, [token]: await ask(token, questions[1], kept, needs.includes(token)) };
}

const QUESTIONS: Record<PlatformName, (current: Config) => Promise<Answers>> = {
  discord: async ({ DISCORD_TOKEN }) => ({
    DISCORD_TOKEN: await ask(
      "DISCORD_TOKEN",
      "Discord token, from the Developer Portal's Bot page",
      DISCORD_TOKEN,
      true,
    ),
  }),
  qq(current) {
    prompts.log.warn("Tencent may ban an account that a OneBot program drives. Use a spare one.");
    return askForServer("qq", current, ["OneBot WebSocket server, such as ws://127.0.0.1:3001", "Its access token"]);
  },
  matrix: (current) =>
    askForServer("matrix", current, [
      "Matrix homeserver, such as https://matrix.org",
      "The bot account's access token",
    ]),
};

function askForTelegram(setup: Setup): Promise<Answers> {
  const { fetch, config } = setup;
  return askChecked(
    setup,
    async ({ BOT_TOKEN }) => ({
      BOT_TOKEN: await ask("BOT_TOKEN", "Bot token from @BotFather; none to do without Telegram", BOT_TOKEN),
    }),
    async ({ BOT_TOKEN: token }) =>
      token ? checkTelegram({ token, apiRoot: config.current.TELEGRAM_API_ROOT, fetch }) : [],
  );
}

/** An id such as `qq:123` is written as it was typed, since its number does not lead back to it. */
async function askForOperators(): Promise<{ ADMIN_IDS?: (number | string)[] }> {
  const validate = (typed = ""): string | undefined => {
    const problem = coreShape.ADMIN_IDS.safeParse(typed).error?.issues[0]?.message;
    return problem && `It ${problem}.`;
  };
  const message = "Your user id, which the bot tells you on /start (Enter keeps the present ones)";
  const ids = setting.list(setting.text()).parse(answered(await prompts.text({ message, validate })) ?? "");
  return ids.length ? { ADMIN_IDS: ids.map((id) => setting.integer().safeParse(id).data ?? id) } : {};
}

export async function askForPlatforms(setup: Setup): Promise<Record<string, unknown>> {
  const config = setup.config.current;
  const answers = await askForTelegram(setup);
  const options = PLATFORM_NAMES.map((value) => ({
    value,
    label: PLATFORM_KEYS[value].label,
    hint: isPlatformSet(value, config) ? "set up already; pick it to change it" : undefined,
  }));
  const message = "Other platforms to set up (Space picks one, Enter goes on)";
  for (const name of answered(await prompts.multiselect({ message, options, required: false }))) {
    const check = (given: Answers) => examinePlatform(name, setup, { ...config, ...given });
    Object.assign(answers, await askChecked(setup, QUESTIONS[name], check));
  }
  const wanted = { ...config, ...answers };
  const hasAny = wanted.BOT_TOKEN || PLATFORM_NAMES.some((name) => isPlatformSet(name, wanted));
  return { ...answers, ...(hasAny && (await askForOperators())) };
}
