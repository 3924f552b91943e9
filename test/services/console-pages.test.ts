// What holds for every page.
import { expect, test } from "vitest";
import { ADMIN, user } from "../support/telegram.ts";
import { A } from "../support/world.ts";
import { eventually, PHONE, Reader, useBrowser } from "./support/browser.ts";
import { adminLink, asAdmin, asOperator, operatorLink, withConsole } from "./support/console.ts";

const MARKUP = `<img src=x onerror=alert(1)><marquee>${"W".repeat(60)}</marquee>`;

useBrowser();

/** Opens each page through the phone's menu, and each of its tabs. Returns the text of them all, by title. */
async function tour(reader: Reader, menu: string, skipped = 0) {
  const [links, main, texts] = [
    reader.role("link", undefined, reader.role("navigation", menu)),
    reader.role("main"),
    {},
  ];
  async function read(title: string) {
    await reader.isOn(title);
    await reader.fitsItsWidth();
    expect(await reader.page.locator("marquee, img[src=x], a[href^=javascript]").count()).toBe(0);
    texts[title] = (texts[title] ?? "") + (await main.innerText());
  }
  await reader.press(menu);
  await links.first().waitFor();
  await reader.audit();
  for (const title of (await links.allInnerTexts()).slice(skipped).map((text) => text.trim())) {
    await reader.open(title);
    await reader.dialog.waitFor({ state: "detached" });
    await read(title);
    const tabs = reader.role("link", undefined, main.getByRole("navigation").filter({ hasNotText: /\d/ }));
    for (const tab of (await tabs.all()).slice(1)) {
      await tab.click();
      await tab.and(reader.page.locator("[aria-current]")).waitFor();
      await read(title);
    }
    await reader.press(menu);
  }
  await reader.page.keyboard.press("Escape");
  return texts;
}

test("on a phone, in either language, every page fits, and names, messages and answers stay text", async () => {
  const world = await withConsole();
  const [chat, member] = [{ ...A, title: MARKUP }, user(21, MARKUP)];
  await world.ask(chat, MARKUP, { from: member });
  for (const command of [`/remind every Friday 6pm ${MARKUP}`, `/welcome ${MARKUP}`])
    await world.send(chat, ADMIN, command);
  const admin = await Reader.at(await adminLink(world, chat), PHONE);
  await admin.sees(MARKUP);
  const group = await tour(admin, "Menu");
  expect(Object.keys(group)).toHaveLength(13);
  for (const title of ["Usage", "Turns", "Memory", "Tasks", "Change log"])
    expect(group[title], title).toContain("<img src=x");

  const operator = await asOperator(world, { ...PHONE, locale: "zh-CN" });
  expect(await operator.page.locator("html").getAttribute("lang")).toBe("zh-CN");
  await operator.press("菜单");
  await operator.open("聊天");
  world.model.script = () => ({ text: `${MARKUP} [press](javascript:alert(1)) ![](${world.modelUrl}/x.png) 完了` });
  await operator.role("textbox", "消息").fill(MARKUP);
  await operator.press("发送");
  await operator.sees("完了");
  const whole = await tour(operator, "菜单");
  expect(Object.keys(whole)).toHaveLength(8);
  for (const title of ["总览", "群组", "聊天"]) expect(whole[title], title).toContain("<img src=x");

  await operator.page.goto(operator.page.url().replace(/#.*/, `#/groups/${A.id}`));
  await operator.isOn("用量");
  expect(Object.keys(await tour(operator, "菜单", 1)).join("")).toMatch(/^\p{Script=Han}+$/u);
});

test("it can be used by keyboard alone", async () => {
  const world = await withConsole();
  await world.ask(A, "hello");
  const reader = await asOperator(world);
  const { keyboard } = reader.page;
  const hasFocus = (target) => target.evaluate((element) => element.contains(document.activeElement));
  async function use(target, key = "Enter") {
    await target.waitFor({ state: "attached" });
    for (let presses = 0; !(await hasFocus(target)); presses++) {
      expect(presses, `presses of Tab to reach ${target}`).toBeLessThan(80);
      await keyboard.press("Tab");
    }
    await keyboard.press(key);
  }
  async function trapsFocus(opener) {
    await use(opener);
    await eventually(() => hasFocus(reader.dialog)).toBe(true);
    for (const key of [...Array(20).fill("Tab"), ...Array(4).fill("Shift+Tab")]) {
      await keyboard.press(key);
      expect(await hasFocus(reader.dialog)).toBe(true);
    }
    await keyboard.press("Escape");
    await reader.isFocused(opener);
  }

  await use(reader.role("button", "Skip to the content"));
  await reader.isFocused(reader.role("main"));
  await use(reader.role("link", "Groups"));
  await trapsFocus(reader.role("button", "Allow by id"));
  await trapsFocus(reader.role("button", `Bar: ${A.title}`));
  await use(reader.role("link", A.title));
  await reader.isOn("Usage");
  await reader.isFocused(reader.role("main"));

  await use(reader.role("link", "Tools"));
  await use(reader.role("switch", "get_current_time"), "Space");
  await reader.isSwitched("get_current_time", false);
  await reader.isFocused(reader.role("switch", "get_current_time"));
  await use(reader.role("link", "Settings"));
  await use(reader.field("Aliases"), "S");
  await keyboard.type("kipper");
  await use(reader.role("button", "Save: Aliases"));
  await use(reader.role("button", "Reset: Aliases"));
  await use(reader.role("button", "Reset", reader.dialog));
  await eventually(() => reader.field("Aliases").inputValue()).toBe("");

  await reader.page.setViewportSize(PHONE.viewport);
  await trapsFocus(reader.role("button", "Menu"));
  await keyboard.press("Enter");
  await use(reader.role("link", "Keys"));
  await reader.isOn("Keys");
  await reader.isFocused(reader.role("main"));
});

test("the first load is under 200 KB, and the theme and the language are kept", async () => {
  const world = await withConsole();
  await world.ask(A, "hello");
  const link = await operatorLink(world);
  const reader = await Reader.at(link.replace(/#.*/, "#/settings"));
  const sizes = new Map();
  // Routing turns the cache off.
  await reader.page.route("**", (route) => route.continue());
  reader.page.on("requestfinished", (request) =>
    sizes.set(
      request.url(),
      request.sizes().catch(() => {}),
    ),
  );
  await reader.page.goto(link);
  await reader.isOn("Overview");
  await eventually(() => [...sizes.keys()].join()).toContain("draw-chart");
  const files = [...sizes].filter(([url]) => !url.includes("/api/session")).map(([, size]) => size);
  const bytes = (await Promise.all(files)).reduce((sum, size) => sum + size.responseBodySize, 0);
  expect(bytes).toBeGreaterThan(50_000);
  expect(bytes).toBeLessThan(200_000);

  await reader.open("Plugins");
  await reader.press("Light or dark");
  await reader.press("中文");
  await reader.isOn("插件");
  expect(await reader.page.locator("html").getAttribute("data-theme")).toBe("dark");
});

test("while the bot is away a page says so and keeps what is typed, and it recovers by itself", async () => {
  const world = await withConsole();
  const [admin, operator] = [await asAdmin(world), await asOperator(world)];
  await operator.open("Log");
  await admin.open("Settings");
  await admin.field("Persona").fill("Half a thought");
  for (const reader of [admin, operator]) reader.expects("ERR_\\w+");
  await world.stop();
  await operator.sees("The bot does not answer.");
  await operator.audit();
  // The page reads its data again when the network comes back.
  await eventually(async () => {
    await admin.page.evaluate("dispatchEvent(new Event('online'))");
    return admin.role("alert").count();
  }).toBe(1);
  expect(await admin.field("Persona").inputValue()).toBe("Half a thought");
  await admin.follow("Tools");
  await admin.isOn("Tools");
  await admin.sees("The bot does not answer.");

  await world.start();
  await admin.role("switch", "get_current_time").waitFor({ state: "attached" });
  await operator.seesNo("The bot does not answer.");

  admin.expects(500);
  const failure = { status: 500, json: { reason: "failed", error: "Something went wrong." } };
  await admin.page.route("**/keys", (route) => route.fulfill(failure), { times: 1 });
  await admin.open("Keys");
  await admin.press("Try again");
  await admin.role("button", "Set: Model").waitFor();
});
