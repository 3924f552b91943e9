// The bundled platforms beside Telegram. One that is not set loads nothing.

import { numberOfRef } from "../api/ids.ts";
import type { Platform, PlatformAccess } from "../api/platform.ts";
import { PLATFORM_KEYS, type PlatformName } from "../config/platforms.ts";
import type { Config } from "../config/schema.ts";
import { asHttp, openSocket } from "../lib/net/socket.ts";
import type { Setup } from "./setup.ts";

const MODULES: Partial<Record<PlatformName, () => Promise<Platform>>> = {
  discord: () => import("../channels/discord/index.ts"),
  qq: () => import("../channels/qq/index.ts"),
  matrix: () => import("../channels/matrix/index.ts"),
};

export const PLATFORM_NAMES = Object.keys(PLATFORM_KEYS) as PlatformName[];

export function isPlatformSet(name: PlatformName, config: Config): boolean {
  return PLATFORM_KEYS[name].needs.every((key) => config[key]);
}

/** Says what a platform lacks of which only a part is set. */
export function lackOf(name: PlatformName, config: Config): string | undefined {
  const { label, needs, token } = PLATFORM_KEYS[name];
  const missing = needs.filter((key) => !config[key]);
  const isBegun = config[token] || missing.length < needs.length;
  return isBegun && missing.length ? `${label} does not run, since ${missing.join(" and ")} is not set.` : undefined;
}

function accessTo(name: PlatformName, setup: Setup, config: Config): PlatformAccess {
  const keys = PLATFORM_KEYS[name];
  const isFromConsole = setup.config.loaded.origins[keys.url]?.kind === "console";
  return {
    url: config[keys.url] ?? "",
    token: config[keys.token] ?? "",
    log: setup.log.child({ channel: name }),
    fetch: isFromConsole ? setup.guard.fetch : setup.fetch,
    guardedFetch: setup.guard.fetch,
    isListed(kind, id) {
      const { ADMIN_IDS, ALLOWED_CHAT_IDS } = setup.config.current;
      const number = numberOfRef(`${name}:${id}`);
      return kind === "operator" ? ADMIN_IDS.includes(number) : ALLOWED_CHAT_IDS.includes(-number);
    },
    async openSocket(url, options) {
      const checks = isFromConsole ? await setup.guard.admit(asHttp(url)) : {};
      return openSocket(url, { ...options, ...checks, proxyUrl: setup.proxyFor(asHttp(url)) });
    },
  };
}

export async function withPlatform<Result>(
  name: PlatformName,
  setup: Setup,
  config: Config,
  use: (platform: Platform, access: PlatformAccess) => Result,
): Promise<Awaited<Result>> {
  return await use(await (MODULES[name] as () => Promise<Platform>)(), accessTo(name, setup, config));
}
