// The keys of the platforms beside Telegram.

import { setting } from "../api/setting.ts";

export const discord = {
  DISCORD_TOKEN: setting.secret().optional().describe("The bot's token, from Discord's Developer Portal."),
  DISCORD_API_ROOT: setting.url().default("https://discord.com/api").describe("Discord's API, without `/v10`."),
};

export const qq = {
  ONEBOT_URL: setting
    .text()
    .refine((url) => /^wss?:\/\//.test(url) && URL.canParse(url), "must be a URL that starts with ws:// or wss://")
    .optional()
    .describe("The WebSocket server of a OneBot 11 program for QQ, such as `ws://127.0.0.1:3001`."),
  ONEBOT_ACCESS_TOKEN: setting.secret().optional().describe("The token that this server asks for."),
};

export const matrix = {
  MATRIX_HOMESERVER: setting.url().optional().describe("The homeserver of the bot's Matrix account."),
  MATRIX_ACCESS_TOKEN: setting.secret().optional().describe("The token of a login that only this bot uses."),
};

type Key = keyof (typeof discord & typeof qq & typeof matrix);

export interface PlatformKeys {
  label: string;
  url: Key;
  token: Key;
  /** It runs when all of these are set. */
  needs: Key[];
}

export type PlatformName = "discord" | "qq" | "matrix";

/** By the name of each one's channel. */
export const PLATFORM_KEYS: Record<PlatformName, PlatformKeys> = {
  discord: { label: "Discord", url: "DISCORD_API_ROOT", token: "DISCORD_TOKEN", needs: ["DISCORD_TOKEN"] },
  qq: { label: "QQ", url: "ONEBOT_URL", token: "ONEBOT_ACCESS_TOKEN", needs: ["ONEBOT_URL"] },
  matrix: {
    label: "Matrix",
    url: "MATRIX_HOMESERVER",
    token: "MATRIX_ACCESS_TOKEN",
    needs: ["MATRIX_HOMESERVER", "MATRIX_ACCESS_TOKEN"],
  },
};
