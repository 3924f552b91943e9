import type { Finding } from "../../api/finding.ts";
import { SECOND } from "../../lib/time.ts";
import { isBadToken, type TelegramAccess, TelegramClient } from "./client.ts";
import { PRIVACY_MODE_ADVICE } from "./index.ts";

export async function checkTelegram(access: TelegramAccess): Promise<Finding[]> {
  const client = new TelegramClient(access);
  try {
    const me = await client.call((api, signal) => api.getMe(signal), { deadline: 15 * SECOND });
    return [
      { name: "token", status: "ok", detail: `@${me.username}` },
      me.can_read_all_group_messages
        ? { name: "privacy mode", status: "ok", detail: "off, so the bot sees group talk" }
        : { name: "privacy mode", status: "warn", detail: "on", fix: PRIVACY_MODE_ADVICE },
    ];
  } catch (error) {
    const fix = isBadToken(error)
      ? "Set BOT_TOKEN to the current token: send /token to @BotFather."
      : `Check that this host can reach ${access.apiRoot}, or set HTTPS_PROXY or TELEGRAM_API_ROOT.`;
    return [{ name: "token", status: "fail", detail: client.explain(error), fix }];
  }
}
