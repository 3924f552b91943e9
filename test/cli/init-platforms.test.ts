import { join } from "node:path";
import { expect, test } from "vitest";
import { readConfigFile } from "../../src/config/files.ts";
import { startDiscord } from "../channels/discord/support.ts";
import { onebot } from "../channels/qq/support.ts";
import { sendJson, serve } from "../support/helpers.ts";
import { DOWN, sitDown, UP } from "../support/terminal.ts";
import { MODEL_KEY, World } from "../support/world.ts";

const MATRIX_TOKEN = "syt_bot_token_0123456789";

function homeserver() {
  return serve(({ url, headers }, response) => {
    if (headers.authorization !== `Bearer ${MATRIX_TOKEN}`)
      return sendJson(response, 401, { errcode: "M_UNKNOWN_TOKEN", error: "Invalid access token passed." });
    sendJson(
      response,
      200,
      url.endsWith("/whoami") ? { user_id: "@bot:a.test", device_id: "D" } : { joined_rooms: [] },
    );
  });
}

test("Discord, QQ and Matrix are each checked live, asked for again if refused, and written without a token shown", async () => {
  const [world, discord, qq, MATRIX_HOMESERVER] = await Promise.all([
    World.create(),
    startDiscord(),
    onebot(),
    homeserver(),
  ]);
  const { DISCORD_API_ROOT, DISCORD_TOKEN } = discord.env;
  const { ONEBOT_URL, ONEBOT_ACCESS_TOKEN } = qq.env;
  const user = sitDown(world, ["init"], { DISCORD_API_ROOT });
  await user.answer({
    language: "",
    "Time zone": "",
    "Which model": UP,
    "Model server": `${world.modelUrl}/v1`,
    protocol: "",
    "API key": MODEL_KEY,
    "Model name": "test-model",
    "Bot token": "",
    "Other platforms": ` ${DOWN} ${DOWN} `,
  });
  await user.answer({ "Discord token": "mistyped-0123456789", again: "" });
  await user.answer({ "Discord token": DISCORD_TOKEN });
  await user.answer({ "OneBot WebSocket": ONEBOT_URL, "Its access token": "mistyped-0123456789", again: "" });
  await user.answer({ "OneBot WebSocket": "", "Its access token": ONEBOT_ACCESS_TOKEN });
  await user.answer({ "Matrix homeserver": MATRIX_HOMESERVER, "account's access": "mistyped-0123456789", again: "" });
  await user.answer({ "Matrix homeserver": "", "account's access": MATRIX_TOKEN });
  await user.answer({ "user id": "qq:123，matrix:@me:a.test", "web console": "" });
  expect(await user.exit).toBe(0);
  expect(readConfigFile(join(world.dataDir, "config/config.json"))).toMatchObject({
    DISCORD_TOKEN,
    ONEBOT_URL,
    ONEBOT_ACCESS_TOKEN,
    MATRIX_HOMESERVER,
    MATRIX_ACCESS_TOKEN: MATRIX_TOKEN,
    ADMIN_IDS: ["qq:123", "matrix:@me:a.test"],
  });
  for (const token of [DISCORD_TOKEN, ONEBOT_ACCESS_TOKEN, MATRIX_TOKEN, "mistyped"])
    expect(user.stdout).not.toContain(token);
});
