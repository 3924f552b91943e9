import { expect, test } from "vitest";
import { ownServer } from "../support/admin.ts";
import { MEMBER, user } from "../support/telegram.ts";
import { A } from "../support/world.ts";
import { eventually, useBrowser } from "./support/browser.ts";
import { asAdmin, asOperator, withConsole } from "./support/console.ts";

useBrowser();

test("usage and turns start empty, and then show what the group has used", async () => {
  const world = await withConsole({ PRICES: JSON.stringify({ "test-model": { input: 1000, output: 1000 } }) });
  const admin = await asAdmin(world);
  await admin.sees("Nothing has been used in this time.");
  await admin.open("Turns");
  await admin.sees("There has been no turn");

  await world.turn(A, { text: "what time is it?", from: user(21, "=1+1"), calls: [["get_current_time", {}]] });
  await eventually(() => world.log).toContain('"outcome":"answered"');
  await admin.page.reload();
  await admin.page.getByText("what time is it?").first().click();
  await admin.sees("get_current_time");
  await admin.sees("180 in, of which 60 cached; 20 out");
  await admin.audit();

  await admin.open("Usage");
  await admin.follow("7 days");
  await admin.page.reload();
  await admin.role("img", "Tokens by day: 200").waitFor();
  expect(await admin.role("link", "7 days").getAttribute("aria-current")).toBe("true");
  const isDrawn = (canvas) =>
    canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
  await eventually(() => admin.page.locator("canvas").first().evaluate(isDrawn)).toBe(true);
  await admin.sees(/\$0\.\d+ today/);
  await admin.audit();
  const byDay = await admin.download(admin.role("link", "Export CSV").first());
  expect([byDay.name, String(byDay.bytes)]).toEqual([expect.stringMatching(/\.csv$/), expect.stringMatching(/,200\b/)]);
  expect(String((await admin.download(admin.role("link", "Export CSV").last())).bytes)).toContain("'=1+1");
});

test("an admin's settings and tools reach the next turn, and the change log", async () => {
  const world = await withConsole();
  const admin = await asAdmin(world);
  await admin.open("Change log");
  await admin.sees("Nothing has been changed yet.");

  await admin.open("Settings");
  await admin.save("Persona", "You are a gruff boatman.");
  await admin.sees("Saved.");
  admin.expects(400);
  await admin.save("Time zone", "Mars/Olympus");
  await admin.role("alert").waitFor();
  await admin.audit();
  await admin.field("Time zone").fill("Asia/Shanghai");
  await admin.role("alert").waitFor({ state: "detached" });
  await admin.save("Time zone", " europe/lisbon ");
  await eventually(() => admin.field("Time zone").inputValue()).toBe("Europe/Lisbon");
  await admin.flip("Screen newcomers");
  await admin.isSwitched("Screen newcomers", true);
  await admin.save("Retention (days)", "30");
  await admin.confirm("Cancel");

  await admin.open("Tools");
  await admin.flip("get_current_time");
  await admin.isSwitched("get_current_time", false);
  const saved = admin.page.waitForResponse((response) => response.request().method() === "PUT");
  await admin.field("Who may use fetch_url").selectOption("Admins only");
  await saved;
  await admin.audit();
  const { prompt, tools } = await world.ask(A, "hello");
  expect(prompt).toContain("gruff boatman");
  expect(tools).not.toContain("get_current_time");
  expect(await world.call(A, "fetch_url", { url: world.modelUrl })).toMatch(/admin/);

  await admin.open("Settings");
  expect(await admin.field("Retention (days)").inputValue()).toBe("0");
  await admin.press("Reset: Persona");
  await admin.confirm("Reset");
  await eventually(() => admin.field("Persona").inputValue()).toBe("");

  await admin.open("Change log");
  await admin.sees("Europe/Lisbon");
  await admin.sees("Admin (12)");
  await admin.audit();
  expect(String((await admin.download(admin.role("link", "Export CSV"))).bytes)).toContain("get_current_time");
});

test("an admin picks a character, a style and a greeting", async () => {
  const world = await withConsole();
  const before = (await world.ask(A, "hello")).system;
  const admin = await asAdmin(world);
  await admin.open("Settings");
  await admin.role("heading", "Style and habits").waitFor();
  await admin.field("Character").selectOption({ index: 2 });
  await admin.press("Save: Character");
  await admin.role("button", "Reset: Character").waitFor();
  expect((await world.ask(A, "hello")).system).not.toBe(before);
  for (const name of ["Casual style", "Knowing people", "Break a long silence"]) {
    await admin.flip(name);
    await admin.isSwitched(name, true);
  }

  await admin.open("Tasks");
  await admin.follow("Greetings");
  const tasks = async () => (await world.send(A, MEMBER, "/tasks")).text;
  await admin.flip("Good night");
  await admin.isSwitched("Good night", true);
  expect(await tasks()).toContain("0 22 * * *");
  await admin.flip("Good night");
  await admin.isSwitched("Good night", false);
  expect(await tasks()).not.toContain("0 22 * * *");
});

test("a key is checked before it is saved and never shown, and each role sets the caps on its own key", async () => {
  const [own, key] = [await ownServer(), "sk-the-groups-own-key-0001"];
  own.revoked.add("sk-a-revoked-key-0001");
  const world = await withConsole({ PRIVATE_NETWORK_ALLOWLIST: own.origin });
  const [admin, operator] = [await asAdmin(world), await asOperator(world)];
  await operator.open("Groups");
  await operator.follow(`Caps: ${A.title}`);
  for (const typed of ["50万", "500k"]) {
    await operator.save("Tokens", typed);
    await eventually(() => operator.field("Tokens").inputValue()).toBe("500,000");
  }
  await operator.audit();
  await admin.open("Daily caps");
  await admin.sees("500,000");
  expect(await admin.role("textbox").count()).toBe(0);

  await admin.open("Keys");
  await admin.press("Set: Model");
  await admin.field("Base URL").fill(own.base);
  await admin.field("Key").fill("sk-a-revoked-key-0001");
  await admin.role("textbox", "Model").fill("their-model");
  admin.expects(422);
  await admin.press("Check and save");
  await admin.role("alert", undefined, admin.dialog).waitFor();
  await admin.audit();
  await admin.field("Key").fill(key);
  await admin.press("Check and save");
  await admin.isFocused(admin.role("button", "Replace: Model"));
  await admin.audit();
  expect(await admin.page.content()).not.toContain(key);
  own.model.script = () => ({ text: "On our own key." });
  world.telegram.mention(A, MEMBER, "hello");
  await world.sees(A, "On our own key.");

  await admin.open("Daily caps");
  await admin.save("Tokens", "2m");
  await eventually(() => admin.field("Tokens").inputValue()).toBe("2,000,000");
  await admin.open("Keys");
  await admin.press("Delete: Model");
  await admin.confirm("Delete");
  await admin.role("button", "Set: Model").waitFor();
  await world.ask(A, "back on the operator's key");
});

test("an admin finds a member, blocks them and lets them back", async () => {
  const world = await withConsole();
  const pest = user(21, "Pest");
  await world.ask(A, "hello", { from: pest });
  const admin = await asAdmin(world);
  await admin.open("Blocked members");
  await admin.sees("Nobody is blocked.");
  await admin.role("searchbox").fill("pes");
  await admin.press("Block: Pest");
  await admin.confirm("Block");
  await admin.role("button", "Unblock: Pest").waitFor();
  await admin.audit();
  world.telegram.mention(A, pest, "buy my coins");
  expect((await world.ask(A, "anything new?")).prompt).not.toContain("buy my coins");

  await admin.role("searchbox").fill("");
  await admin.page.waitForURL(/blocked$/);
  await admin.press("Unblock: Pest");
  await admin.sees("Nobody is blocked.");
  await world.ask(A, "sorry", { from: pest });
});

test("an admin searches the history, keeps memories and documents, imports, and tries a question", async () => {
  const world = await withConsole();
  for (const text of ["the trailer key is in the blue tin", "周六早上八点集合"]) world.telegram.say(A, MEMBER, text);
  const admin = await asAdmin(world);
  await admin.open("Memory");
  await admin.sees("blue tin");
  await admin.role("searchbox").pressSequentially("集合");
  await admin.seesNo("blue tin");
  await admin.page.reload();
  await admin.sees("周六早上八点集合");
  expect(await admin.role("searchbox").inputValue()).toBe("集合");

  await admin.follow("Memories");
  await admin.field("Add a memory").fill("We row on Saturdays.");
  await admin.page.keyboard.press("Enter");
  await admin.press("Edit: We row on Saturdays.");
  await admin.isFocused(admin.field("Text"));
  await admin.field("Text").fill("We row on Sundays.");
  await admin.audit();
  await admin.page.keyboard.press("Tab");
  await admin.page.keyboard.press("Tab");
  await admin.page.keyboard.press("Enter");
  await admin.isFocused(admin.role("button", "Edit: We row on Sundays."));
  expect((await world.ask(A, "when do we row?")).prompt).toContain("We row on Sundays.");
  await admin.press("Delete: We row on Sundays.");
  await admin.confirm("Delete");
  await admin.seesNo("We row on Sundays.");

  await admin.follow("Documents");
  const gbk = Buffer.from("b7c3bfcdc3bfb4ceb8b6caaec6dfd4aa", "hex");
  await admin.upload("Upload a document", "访客.txt", gbk);
  await admin.role("alert").waitFor();
  await admin.page.getByText("For a text file that is not UTF-8").click();
  await admin.field("Its encoding").fill("gb18030");
  await admin.upload("Upload a document", "访客.txt", gbk);
  await admin.role("button", /^Delete: 访客/).waitFor();
  await admin.audit();

  await admin.follow("Import");
  await admin.upload("Upload result.json", "result.json", "<html>");
  await admin.role("alert").filter({ hasText: "result.json" }).waitFor();
  const messages = Array.from({ length: 3000 }, (_, index) => ({
    id: 1000 + index,
    type: "message",
    date_unixtime: "1600000000",
    from: "Mei",
    from_id: "user77",
    text: index ? `old talk ${index}` : "the sauna opens at six",
  }));
  const exported = JSON.stringify({ type: "private_supergroup", id: -A.id - 1e12, messages });
  // The bar may be gone between two looks.
  const stages = await admin.page.evaluateHandle(() => {
    const seen = [];
    const note = () => seen.push(document.querySelector("progress")?.labels[0].textContent);
    new MutationObserver(note).observe(document.body, { subtree: true, childList: true, characterData: true });
    return seen;
  });
  await admin.upload("Upload result.json", "result.json", exported);
  await admin.sees("Imported 3000 messages");
  expect((await stages.jsonValue()).join()).toMatch(/Sending · 0%.*Reading.* \d+%/);
  await admin.upload("Upload result.json", "result.json", exported);
  await admin.sees("3000 were already there");

  await admin.follow("Try a question");
  await admin.field("Type a question").fill("when does the sauna open?");
  await admin.sees("the sauna opens at six");
  await admin.field("Type a question").fill("访客每次付多少？");
  await admin.sees("访客每次付十七元");
  await admin.audit();
});

test("an admin cancels a task, sets the digest and adds a skill", async () => {
  const world = await withConsole();
  await world.send(A, MEMBER, "/remind every Friday 6pm check the life jackets");
  const admin = await asAdmin(world);
  await admin.open("Tasks");
  await admin.sees("check the life jackets");
  await admin.audit();
  await admin.press("Delete: check the life jackets");
  await admin.confirm("Delete");
  await admin.seesNo("check the life jackets");
  expect((await world.send(A, MEMBER, "/tasks")).text).not.toContain("life jackets");

  await admin.follow("Daily digest");
  admin.expects(400);
  await admin.field(/^The time of day/).fill("teatime");
  await admin.press("Save");
  await admin.role("alert").waitFor();
  await admin.field(/^The time of day/).fill("２１：３０");
  await admin.press("Save");
  await admin.role("button", /^Delete: .*21:30/).waitFor();

  await admin.open("Skills");
  await admin.upload("Upload a SKILL.md", "SKILL.md", "x".repeat(500_000));
  await admin.sees("over the limit of 400 KB");
  const skill = "---\nname: knots\ndescription: Teaches knots.\n---\nStart with the bowline.";
  await admin.upload("Upload a SKILL.md", "SKILL.md", skill);
  await admin.sees("Teaches knots.");
  await admin.audit();
  expect(await world.call(A, "use_skill", { name: "knots" })).toContain("bowline");
  await admin.press("Delete: knots");
  await admin.confirm("Delete");
  await admin.sees("There is nothing here yet.");
});
