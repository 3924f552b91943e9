import { setting, z } from "skald-bot/plugin";
import { expect, test, vi } from "vitest";
import { open, reply } from "../support/admin.ts";
import { until } from "../support/helpers.ts";
import { ADMIN, BOT, MEMBER } from "../support/telegram.ts";
import { A, B, World } from "../support/world.ts";

const withParts = (parts, config = {}) => World.start(config, [{ name: "extra", setup: () => parts }]);
const tool = (name, run = () => "ran") => ({ name, description: "Probes.", parameters: z.object({}), run });

test("a tool that is off is neither offered nor run, in that group alone, and old buttons outlive a restart", async () => {
  const run = vi.fn(() => "ran");
  const name = "x".repeat(64);
  const world = await withParts({ tools: [tool(name, run)] });
  await open(world, A, "Tools");
  await world.restart();
  await world.press(A, name, ADMIN);
  expect((await world.turn(A, { calls: [[name, {}]] })).tools).not.toContain(name);
  expect(run).not.toHaveBeenCalled();
  expect(await world.call(B, name, {})).toBe("ran");
  await world.press(A, name, ADMIN);
  expect(await world.call(A, name, {})).toBe("ran");
});

test("a tool switched off in mid-turn is not run", async () => {
  const world = await withParts({ tools: [tool("probe")] });
  await open(world, A, "Tools");
  world.model.script = async ({ results }) => {
    if (results.length) return { text: results[0] };
    await world.press(A, "probe", ADMIN);
    return { calls: [["probe", {}]] };
  };
  world.telegram.mention(A, MEMBER, "go");
  await world.sees(A, "switched the tool off");
});

test("a tool for admins refuses a member", async () => {
  const world = await World.start();
  await open(world, A, "Tools", "Who may use", "👥 get_current_time");
  expect(await world.call(A, "get_current_time", {})).toContain("only this chat's admins");
  expect(await world.call(A, "get_current_time", {}, { from: ADMIN })).toContain("Asia/Shanghai");
});

test("no button of any page works for a member, or for an admin who has been demoted", async () => {
  const world = await World.start();
  const panel = await open(world, A);
  const data = panel.buttons.map((button) => button.callback_data);
  await world.press(A, "Tools", ADMIN);
  data.push(
    ...panel.buttons.slice(0, 2).map((button) => button.callback_data),
    "panel.setting:locale 1",
    "panel.cap:tokens",
  );
  world.telegram.admins.delete(ADMIN.id);
  const ids = data
    .filter(Boolean)
    .flatMap((each) => [MEMBER, ADMIN].map((from) => world.telegram.press(panel, each, from)));
  const toasts = () => world.telegram.callsTo("answerCallbackQuery").slice(1);
  await until("every press", () => toasts().length === ids.length);
  expect(new Set(toasts().map(({ text }) => text))).toEqual(new Set(["Only this group's admins can do that."]));
});

test("typed settings take effect in that group, and the log says who changed them", async () => {
  const world = await World.start({ PERSONA: "The operator's own words" });
  for (const [label, value] of [
    ["Persona", "A lighthouse keeper"],
    ["Time zone", "europe/lisbon"],
    ["Aliases", "小灯，keeper"],
  ]) {
    const panel = await open(world, A, label);
    expect(panel.text).not.toContain("own words");
    expect((await reply(world, A, panel, value)).text).toBe("Saved.");
  }
  const { system, question, prompt } = await world.turn(A);
  expect([system, question]).toEqual([expect.stringContaining("lighthouse"), expect.stringContaining("Europe/Lisbon")]);
  expect(prompt).not.toContain("小灯");
  expect((await world.send(A, MEMBER, "小灯在吗")).text).toContain("Answer");
  expect((await world.turn(B)).system).toContain("The operator's own words");
  expect((await open(world, A, "Change log")).text).toMatch(/Admin \(12\)\s+Set Aliases to: 小灯, keeper/);
});

test("a bad value is asked for again, and a member's reply changes nothing", async () => {
  const world = await World.start();
  const panel = await open(world, A, "Time zone");
  expect((await reply(world, A, panel, "Asia/Tokyo", MEMBER)).text).toContain("Only this group's admins");
  world.telegram.say(A, ADMIN, "Mars/Olympus", { reply_to_message: world.telegram.asUpdate(panel) });
  await until("the refusal", () => panel.text.includes("Not saved"));
  expect(panel.text).toContain("Asia/Shanghai");
  expect((await world.send(A, ADMIN, `/cancel@${BOT.username}`)).text).toBe("Cancelled.");
  expect((await reply(world, A, panel, "Asia/Tokyo")).text).toBe("ok");
});

test("the language switches the panel", async () => {
  const world = await World.start();
  await open(world, A, "Language", "简体中文");
  expect((await open(world, A)).buttons[0].text).toBe("工具设置");
  expect((await open(world, B)).buttons[0].text).toBe("Tools");
});

test("a plugin's setting appears with no panel code", async () => {
  const loud = { key: "loud", label: "Shouting", schema: setting.flag(), default: false };
  const world = await withParts({ settings: [loud], instructions: ({ chat }) => `loud: ${chat.setting(loud)}` });
  await open(world, A, "Shouting");
  expect((await world.turn(A)).system).toContain("loud: true");
  expect((await world.turn(B)).system).toContain("loud: false");
});

test("the Tools page explains each bundled tool under a heading, and pages a crowd of others after them", async () => {
  const crowd = Array.from({ length: 50 }, (_, n) => ({
    ...tool(`probe_${n}`),
    description: "**[x](https://a.example)** ".repeat(9),
  }));
  const world = await withParts({ tools: crowd }, { SANDBOX_PROVIDER: "local", TAVILY_API_KEY: "tvly-key-0000001" });
  const bundled = (await world.turn(A)).tools.filter((name) => !name.startsWith("probe_"));
  const panel = await open(world, A, "Tools");
  const labels = panel.buttons.map(({ text }) => text);
  expect(bundled.filter((name) => !labels.includes(`✅ ${name}`))).toEqual([]);
  expect(panel.text).toContain("Looking things up\n✅ get_current_time: tell the time anywhere\n");
  expect(panel.entities.every(({ type }) => type === "bold")).toBe(true);
  await world.press(A, "»", ADMIN);
  expect(panel.buttons.some(({ text }) => text.includes("get_current_time"))).toBe(false);
  expect(panel.text).toContain("✅ probe_49: **[x](https://a.example)**");
});

test("the first page fits Discord's 25 buttons, and a switch in a menu leaves that menu open", async () => {
  const world = await World.start();
  const panel = await world.send(A, ADMIN, "/gadmin");
  expect(panel.buttons.length).toBeLessThanOrEqual(25);
  for (const label of ["Style and habits", "🚫 Casual style"]) await world.press(A, label, ADMIN);
  expect(panel.buttons.map(({ text }) => text)).toContain("✅ Casual style");
});
