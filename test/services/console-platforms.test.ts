import { expect, test } from "vitest";
import { TOKEN as DISCORD_TOKEN } from "../channels/discord/fake-discord.ts";
import { startDiscord } from "../channels/discord/support.ts";
import { TOKEN as QQ_TOKEN } from "../channels/qq/onebot.ts";
import { onebot } from "../channels/qq/support.ts";
import { sendJson, serve } from "../support/helpers.ts";
import { useBrowser } from "./support/browser.ts";
import { asOperator, withConsole } from "./support/console.ts";

const WRONG = "a-token-that-is-wrong-0001";

useBrowser();

test("a platform is checked as it is saved, alone, and runs after the restart", async () => {
  const [discord, qq] = [await startDiscord(), await onebot()];
  const matrix = await serve((_, response) => sendJson(response, 401, { errcode: "M_UNKNOWN_TOKEN", error: "No." }));
  const world = await withConsole({
    DISCORD_API_ROOT: discord.env.DISCORD_API_ROOT,
    PRIVATE_NETWORK_ALLOWLIST: [matrix, qq.url.replace(/^ws/, "http")],
  });
  const operator = await asOperator(world);
  const findings = operator.role("listitem", undefined, operator.page.locator("form"));
  async function save(token: string, verdict: RegExp) {
    await operator.field("Token").fill(token);
    await operator.press("Save");
    await findings.first().filter({ hasText: verdict }).waitFor();
    expect(await operator.page.content()).not.toContain(token);
  }
  await operator.open("Settings");
  await operator.follow("Discord");
  await save(WRONG, /^Discord.*Failing$/);
  expect(await findings.count()).toBe(1);
  await operator.audit();
  await save(DISCORD_TOKEN, /^Discord.*OK$/);

  await operator.follow("QQ");
  await operator.sees("PRIVATE_NETWORK_ALLOWLIST");
  await operator.field("Server").fill(qq.url);
  await save(WRONG, /^QQ.*Failing$/);
  await save(QQ_TOKEN, /^QQ.*OK$/);

  await operator.follow("Matrix");
  await operator.sees("MATRIX_HOMESERVER");
  await operator.field("Server").fill(matrix);
  await save(WRONG, /^Matrix.*Failing$/);

  await operator.follow("Telegram");
  await operator.sees("BOT_TOKEN");
  await operator.press("Check the connection");
  await findings.filter({ hasText: "@skald_test_bot" }).waitFor();

  operator.expects("ERR_\\w+");
  await world.stop();
  await world.spawn();
  await operator.open("Overview");
  for (const state of [/^Discord · @skald.*OK$/, /^QQ · .*OK$/, /^Matrix.*Failing$/])
    await operator.role("listitem").filter({ hasText: state }).waitFor();
});
