// `npm run demo`: the bot and its console on stand-ins. Nothing leaves this machine, and nothing is kept.
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { AT_SERVER } from "../../src/admin/gate.ts";
import { runApp, withApp } from "../../src/app/index.ts";
import { loadSetup } from "../../src/app/setup.ts";
import { shutdownSignal } from "../../src/cli/setup.ts";
import { readSources } from "../../src/config/load.ts";
import { deferred, freePort, listenWith, until } from "../support/helpers.ts";
import { FakeModel } from "../support/model.ts";
import { direct, FakeTelegram, OPERATOR, TOKEN } from "../support/telegram.ts";
import { GROUPS, MEMBERS, seed } from "./data.ts";

const ANSWER =
  "This is the **demo's stand-in** for a model, so it says the same to everything. It has just called `get_current_time`, " +
  "to show a tool call.\n\n- Attach a picture or a file.\n- Send /gadmin to see buttons.";

const [telegram, model] = [new FakeTelegram(), new FakeModel()];
telegram.continueFrom(telegram, 1_000_000);
model.script = ({ tools, results }) =>
  tools.length && !results.length ? { calls: [["get_current_time", {}]] } : { text: ANSWER, pace: 120 };

const folder = mkdtempSync(join(tmpdir(), "skald-demo-"));
const servers = [await listenWith(telegram.handler), await listenWith(model.handler)];
const env = {
  DATA_DIR: folder,
  LOCAL_SKILL_ROOT: resolve("skills"),
  BOT_TOKEN: TOKEN,
  TELEGRAM_API_ROOT: servers[0].origin,
  ADMIN_IDS: String(OPERATOR.id),
  PRIVATE_NETWORK_ALLOWLIST: servers[1].origin,
  WEB_PANEL_ENABLED: "true",
  WEB_PANEL_PORT: process.env.WEB_PANEL_PORT ?? String(await freePort()),
  WEB_PANEL_ACCESS_TOKEN: process.env.WEB_PANEL_ACCESS_TOKEN ?? randomUUID(),
};
const setup = await loadSetup(() => readSources({ file: false, env, cwd: folder }), { output: { write() {} } });
await withApp(setup, async ({ store, admin }) => {
  await seed(store, setup.config.current.TIMEZONE);
  const PRICES = { "demo-model": { input: 2, cached: 0.2, output: 8 } };
  const endpoint = { LLM_API_BASE: `${servers[1].origin}/v1`, LLM_MODEL: "demo-model" };
  await admin.config.change(AT_SERVER, { ...endpoint, PRICES, GROUP_DAILY_TOKENS: 500_000 });
});

const started = deferred();
const running = runApp(setup, { signal: shutdownSignal(), onStarted: started.resolve });
const bot = await Promise.race([started.promise, running]);

async function call(method: string, path: string, body: object | string) {
  const headers = { authorization: `Bearer ${env.WEB_PANEL_ACCESS_TOKEN}`, "content-type": "application/json" };
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const answer = await fetch(`http://127.0.0.1:${env.WEB_PANEL_PORT}/api${path}`, { method, headers, body: text });
  const said = await answer.text();
  if (!answer.ok) throw new Error(`${path}: ${said}`);
}

const [[club], [admin, member]] = [GROUPS, MEMBERS];
const lists = `/chats/${club.id}/lists`;
for (const text of ["The club rows on Saturdays at 8.", "船坞的门禁密码每月一日更换。"])
  await call("POST", `${lists}/memories`, { text });
await call(
  "POST",
  `${lists}/documents/files?name=demo-rules.md`,
  "# Club rules\n\nA guest pays 17 crowns for each outing.",
);
telegram.say(club, member, "/remind every Friday 6pm check the life jackets");
for (const command of ["/welcome Glad to have you, {name}!", "/digest 21:00", "/console"])
  telegram.say(club, admin, command);
telegram.mention(club, member, "what does a guest pay?");
telegram.say(direct(admin), admin, `/start console${club.id}`);
const adminLink = await until(
  "the admin's link",
  () => /http\S+#code=\S+/.exec(telegram.textsIn(direct(admin)).join())?.[0],
);

console.log(`
The demo is running, with made-up data. Each link works once, within 10 minutes.
A browser holds one session, so open the second in a private window. Ctrl+C ends the demo.

  Operator:     ${await bot.consoleLink()}
  Group admin:  ${adminLink}
`);
await running;
for (const { close } of servers) close();
rmSync(folder, { recursive: true, force: true });
