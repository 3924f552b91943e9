import { z } from "skald-bot/plugin";
import { expect, test } from "vitest";
import { ownServer } from "../support/admin.ts";
import { passTime, startConsole } from "../support/console.ts";
import { deferred, isOnDisk, PNG, until } from "../support/helpers.ts";
import { never } from "../support/model.ts";
import { A } from "../support/world.ts";

async function startChat(options = {}) {
  const rig = await startConsole(options);
  const { operator } = rig;
  /** Follows the page by long polling, as a browser does, until an entry passes. */
  async function sees(wanted) {
    const passes = typeof wanted === "string" ? (one) => !one.isDraft && one.content?.text.includes(wanted) : wanted;
    let version = "";
    return until(`${wanted}`, async () => {
      const page = await operator.ok(`GET /chat?version=${version}`);
      version = page.version;
      return page.items.findLast(passes);
    });
  }
  async function press(label: string) {
    const buttonOf = (entry) => entry.keyboard?.flat().find((button) => button.label.includes(label));
    const entry = await sees(buttonOf);
    return operator.ok("POST /chat/presses", { id: entry.id, data: buttonOf(entry).data });
  }
  return { ...rig, sees, press, say: (text, files = []) => operator.ok("POST /chat", { text, files }) };
}

test("a tool call shows while it runs, and the answer while it is written", async () => {
  const done = deferred();
  const tools = [{ name: "wait", description: "Waits.", parameters: z.object({}), run: () => done.promise }];
  const { world, operator, say, sees } = await startChat({ plugins: [{ name: "slow", setup: () => ({ tools }) }] });
  const text = `**Here** ${"it comes, bit by bit. ".repeat(12)}The end.`;
  world.model.script = ({ results }) => (results.length ? { text, pace: 120 } : { calls: [["wait", {}]] });
  await say("go");
  expect((await sees((entry) => entry.tools)).tools).toMatchObject([{ name: "wait", done: false }]);
  done.resolve("waited");
  expect((await sees((entry) => entry.isDraft)).content.text).not.toContain("The end.");
  await sees("The end.");
  expect(await operator.items("/chat")).toMatchObject([
    { from: "you" },
    { tools: [{ done: true }] },
    { from: "bot", content: { entities: [{ type: "bold", offset: 0, length: 4 }] } },
  ]);
  await say("/why");
  await sees("wait");
});

test("a stopped answer leaves no draft, and no tool that still seems to run", async () => {
  const tools = [{ name: "wait", description: "Waits.", parameters: z.object({}), run: never }];
  const { world, operator, say, sees } = await startChat({ plugins: [{ name: "slow", setup: () => ({ tools }) }] });
  const isBusy = (entry) => entry.isDraft || entry.tools?.some(({ done }) => !done);
  for (const step of [{ text: "on and on ".repeat(200), pace: 100 }, { calls: [["wait", {}]] }]) {
    world.model.script = () => step;
    await say("go");
    await sees(isBusy);
    await say("/stop");
    await until("the page to be still", async () => !(await operator.items("/chat")).some(isBusy), 5);
  }
});

test("the draft of a turn that ends with no answer fades", async () => {
  const { world, operator, say, sees } = await startChat();
  world.model.script = () => ({ text: "on and on ".repeat(200), pace: 1000 });
  await say("go");
  await sees((entry) => entry.isDraft);
  passTime(31_000);
  expect(await operator.items("/chat")).toMatchObject([{ from: "you" }]);
  await say("/stop");
});

test("files reach the bot, and only a real picture is shown as one", async () => {
  const { world, operator, say, sees } = await startChat();
  const upload = async (name, bytes) => (await operator.ok(`POST /chat/files?name=${name}`, bytes)).id;
  const [picture, page] = [await upload("a.bin", PNG), await upload("页'.png", Buffer.from("<script>1</script>"))];
  expect((await operator.ok(`GET /chat/files/${picture}`)).headers.get("content-type")).toBe("image/png");
  expect(Object.fromEntries((await operator.ok(`GET /chat/files/${page}`)).headers)).toMatchObject({
    "content-type": "application/octet-stream",
    "content-disposition": "attachment; filename*=UTF-8''%E9%A1%B5%27.png",
  });
  world.model.script = ({ results }) =>
    results.length ? { text: `It says ${results[0]}` } : { calls: [["read_file", {}]] };
  await say("read this", [await upload("notes.txt", Buffer.from("high tide at four"))]);
  await sees("high tide at four");
  expect((await operator.call("POST /chat", { files: ["gone"] })).status).toBe(404);
  expect((await operator.call("POST /chat", { text: " " })).status).toBe(400);
  expect((await operator.call("POST /chat/files?name=a", Buffer.alloc(20 * 2 ** 20 + 1))).status).toBe(413);
});

test("buttons work, and a key that is typed there is neither shown nor on the disk", async () => {
  const [own, key] = [await ownServer(), "sk-typed-in-the-chat-4321"];
  const { world, operator, say, sees, press } = await startChat({ env: { PRIVATE_NETWORK_ALLOWLIST: own.origin } });
  await say("/gadmin");
  await press("Keys");
  await press("Model");
  for (const value of [own.base, key, "its-model"]) {
    const before = (await operator.items("/chat")).at(-1).id;
    await say(value);
    await until("a reply", async () =>
      (await operator.items("/chat")).slice(-1).some(({ id, from }) => from === "bot" && id !== before),
    );
  }
  await sees("…4321");
  expect((await operator.ok("GET /chat")).text).not.toContain(key);
  await world.stop();
  expect([own.model.requests[0].key, isOnDisk(world.dataDir, key), world.log.includes(key)]).toEqual([
    key,
    false,
    false,
  ]);
});

test("the page outlasts a restart, and clearing it erases what the bot knew of it, and nothing else", async () => {
  const { world, operator, say, sees } = await startChat();
  await world.ask(A, "in the group");
  world.model.script = () => ({ text: "Noted." });
  const { id } = await operator.ok("POST /chat/files?name=a.png", PNG);
  await say("my locker is 731");
  await sees("Noted.");
  await world.restart();
  expect(await operator.items("/chat")).toHaveLength(2);
  await operator.ok("DELETE /chat");
  expect([await operator.items("/chat"), (await operator.call(`GET /chat/files/${id}`)).status]).toEqual([[], 404]);
  await say("which is my locker?");
  await sees("Noted.");
  expect(world.model.requests.at(-1).prompt).not.toContain("731");
  expect((await world.turn(A)).prompt).toContain("in the group");
});

test("the page gives no sign-in link, which would belong to nobody", async () => {
  const { operator, say, sees } = await startChat();
  await say("/console");
  await sees("You are in the console");
  await say(`/start console${A.id}`);
  await until("both answers", async () => (await operator.items("/chat")).length === 4);
  expect(JSON.stringify(await operator.items("/chat"))).not.toContain("#code=");
});
