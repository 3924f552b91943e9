import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { withApp } from "../../../src/app/index.ts";
import { loadSetup } from "../../../src/app/setup.ts";
import { readSources } from "../../../src/config/load.ts";
import { definePlugin } from "../../../src/plugin.ts";
import { ADMIN, MEMBER, OPERATOR } from "../../support/telegram.ts";
import { A, B, World } from "../../support/world.ts";
import { findings } from "../web/doctor.ts";

const SANDBOX = { SANDBOX_PROVIDER: "local", LOCAL_SANDBOX_ISOLATION: "none" };
const skill = (name: string, description = `About ${name}`, more = "") =>
  `---\nname: ${name}\ndescription: ${description}\n${more}---\nSteps for ${name}.`;

function put(world: World, path: string, content: string | Buffer) {
  const target = join(world.dataDir, "skills", path);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, content);
}

test("a folder works once it is dropped in, with only its name and description in the prompt", async () => {
  const world = await World.start();
  expect((await world.ask(A, "hello")).system).not.toContain("use_skill");
  put(world, "tides/SKILL.md", skill("tides"));
  put(world, "tides/ports/list.md", "Porto");
  const request = await world.turn(A, { calls: [["use_skill", { name: "Tides" }]] });

  expect(request.system).toContain("tides: About tides");
  expect(request.system).not.toContain("Steps for");
  expect(request.results[0]).toMatch(/Steps for tides.*no sandbox.*ports\/list.md/s);
  expect(await world.call(A, "use_skill", { name: "tides", file: "ports/list.md" })).toMatch(/\nPorto$/);
  put(world, "tides/SKILL.md", skill("tides", "Rewritten"));
  expect(await world.call(A, "list_skills", {})).toBe("- tides: Rewritten");
});

test("links, hidden files and other folders stay out of reach", async () => {
  const world = await World.start();
  put(world, "tides/SKILL.md", skill("tides"));
  put(world, "tides/.env", "private");
  put(world, "outside.txt", "private");
  symlinkSync("../outside.txt", join(world.dataDir, "skills/tides/link.txt"));
  for (const file of [".env", "link.txt", "../outside.txt"]) {
    expect(await world.call(A, "use_skill", { name: "tides", file })).toMatch(/^Error.*no file/);
  }
});

test("a long SKILL.md loads a page at a time, in UTF-16 and in another letter case too", async () => {
  const world = await World.start();
  const text = `${skill("knots")}\n${"Pull the end through.\n".repeat(9000)}Done.`;
  put(world, "knots/Skill.md", Buffer.from(`\ufeff${text}`, "utf16le"));
  const first = await world.call(A, "use_skill", { name: "knots" });
  const page = Number(/page 1 of (\d+)/.exec(first)[1]);
  expect(first).not.toContain("Skill.md");
  expect(await world.call(A, "use_skill", { name: "knots", page })).toMatch(/Done\.$/);
});

test("a file is found however its path is spelt, and an exact match goes first", async () => {
  const world = await World.start();
  put(world, "tides/SKILL.md", skill("tides"));
  put(world, "tides/ports/list.md", "Porto");
  put(world, "tides/ports/List.md", "Faro");
  put(world, "tides/ports/forms.md", "Forms");
  const read = (file: string) => world.call(A, "use_skill", { name: "tides", file });
  for (const file of ["Ports/FORMS.md", "./ports/forms.md", "ports\\forms.md", "skills/tides/ports/Forms.md"]) {
    expect(await read(file)).toMatch(/\nForms$/);
  }
  expect(await read("ports/list.md")).toMatch(/\nPorto$/);
  expect(await read("./skill.md")).toContain("Steps for tides");
  expect(await read("forms")).toMatch(/^Error.*ports\/forms.md/);
});

test("a collection cloned whole loads, and a skill of the operator's own wins over it", async () => {
  const world = await World.create();
  put(world, "clone/README.md", "Skills");
  put(world, "clone/.git/x/SKILL.md", skill("history"));
  put(world, "clone/skills/tides/SKILL.md", skill("tides"));
  put(world, "clone/skills/tides/examples/SKILL.md", skill("example"));
  put(world, "clone/.claude/skills/tides/SKILL.md", skill("tides"));
  put(world, "clone/skills/.curated/knots/SKILL.md", skill("knots"));
  put(world, "clone/plugins/sea/skills/wind/SKILL.md", skill("wind", "Theirs"));
  put(world, "topped/SKILL.md", skill("index"));
  put(world, "topped/skills/rain/SKILL.md", skill("rain"));
  put(world, "wind/SKILL.md", skill("wind", "Ours"));
  put(world, ".off/SKILL.md", skill("off"));
  symlinkSync("../.off", join(world.dataDir, "skills/clone/linked"));
  await world.restart();

  expect((await world.call(A, "list_skills", {})).split("\n").sort()).toEqual([
    "- index: About index",
    "- knots: About knots",
    "- rain: About rain",
    "- tides: About tides",
    "- wind: Ours",
  ]);
  expect(world.log.match(/broken skill/g)).toHaveLength(1);
  expect(await world.call(A, "use_skill", { name: "tides", file: "examples/SKILL.md" })).toContain("About example");
});

test("lists of skills and of files that are cut say how to get the rest", async () => {
  const world = await World.create();
  for (let n = 10; n < 70; n++) put(world, `all/s${n}/SKILL.md`, skill(`s${n}`, "Ties knots ".repeat(15)));
  for (let n = 100; n < 320; n++) put(world, `all/s10/part${n}.md`, `Part ${n}`);
  for (let n = 100; n < 160; n++) put(world, `all/s11/part${n}.md`, `Part ${n}`);
  await world.restart();

  const lines = (await world.call(A, "list_skills", {})).split("\n");
  expect(lines.at(-1)).toMatch(new RegExp(`^${61 - lines.length} more.*query`));
  expect(await world.call(A, "list_skills", { query: "s69" })).toMatch(/^- s69/);
  expect(await world.call(A, "use_skill", { name: "s11" })).toMatch(/60 files.*file "\."/);
  expect(await world.call(A, "use_skill", { name: "s10" })).toMatch(/more than 200 files.*file "\."/);
  expect(await world.call(A, "use_skill", { name: "s10", file: "." })).toContain("part319.md");
  expect(await world.call(A, "use_skill", { name: "s10", file: "part319.md" })).toMatch(/Part 319$/);
});

test("a broken skill is reported once and skipped", async () => {
  const world = await World.create();
  put(world, "good/SKILL.md", skill("good"));
  put(world, "torn/SKILL.md", "no front matter");
  await world.start();

  expect(await world.call(A, "list_skills", {})).toBe("- good: About good");
  expect(world.log.match(/broken skill/g)).toHaveLength(1);
  expect(await findings(world, "skills")).toMatchObject([
    { status: "ok" },
    { status: "warn", detail: expect.stringMatching(/torn.*two lines/) },
  ]);
});

test("the prompt holds twelve skills, and list_skills finds the rest, in Chinese too", async () => {
  const world = await World.start();
  for (let n = 10; n < 25; n++) put(world, `s${n}/SKILL.md`, skill(`s${n}`, n === 24 ? "查询城市天气" : "Other"));
  const request = await world.turn(A, { calls: [["list_skills", { query: "明天的天气" }]] });

  expect(request.system).toMatch(/s21: Other\nlist_skills finds 3 more/);
  expect(request.results).toEqual(["- s24: 查询城市天气"]);
});

test("the example skill runs in the sandbox", async () => {
  const world = await World.start({ ...SANDBOX, LOCAL_SKILL_ROOT: resolve("skills") });
  const instructions = await world.call(A, "use_skill", { name: "split-bill" });
  const command = /```sh\n(.*)```/s.exec(instructions)[1].replace(/^ {3}/gm, "");

  expect(await world.call(A, "run_shell", { command }, { from: OPERATOR })).toMatch(/C pays A 122.75\nB pays A 77.25/);
});

test("admins install by text, attachment or reply, for their chat alone and for good", async () => {
  const changes = [];
  const listener = definePlugin({
    name: "listener",
    setup: (host) => ({
      start() {
        const api = host.plugin("skills");
        api.onChange((chatId) => changes.push(api.installedIn(chatId)));
      },
    }),
  });
  const world = await World.start({}, [listener]);
  const document = (text: string, more = {}) =>
    world.telegram.file(Buffer.from(text), { file_name: "SKILL.md", ...more });
  const add = async (text, extra = {}, from = ADMIN) => (await world.send(A, from, `/add_skill ${text}`, extra)).text;
  const reply_to_message = world.telegram.say(A, MEMBER, "", { document: document(skill("three")) });

  expect(await add(skill("nope"), {}, MEMBER)).toMatch(/admins/);
  expect(await add("")).toMatch(/attached/);
  expect(await add("just words")).toMatch(/^Not installed.*two lines/);
  expect(await add("", { document: document("x", { file_size: 500_000 }) })).toMatch(/400 KB/);
  expect(await add(skill("one"))).toMatch(/Installed.*one/);
  expect(await changes[0]).toEqual([{ name: "one", source: skill("one") }]);
  expect(await add("", { document: document(`\ufeff${skill("two")}`) })).toMatch(/Installed.*two/);
  expect(await add("", { reply_to_message })).toMatch(/Installed.*three/);
  expect(await add(skill("one", "Newer"))).toMatch(/Replaced/);
  await world.restart();

  expect(await world.call(A, "list_skills", {})).toBe("- two: About two\n- three: About three\n- one: Newer");
  expect(await world.call(A, "use_skill", { name: "two" })).toMatch(/Steps for two/);
  expect(await world.call(B, "use_skill", { name: "two" })).toMatch(/^Error.*no skill/);
});

test("add_skill needs its flag and an admin, and stops at twenty", async () => {
  const world = await World.start();
  expect((await world.ask(A, "hello", { from: ADMIN })).tools).not.toContain("add_skill");
  await world.restart({ ADD_RESOURCE_TOOL_ENABLED: true });
  expect(await world.call(A, "add_skill", { content: skill("nope") })).toMatch(/^Error.*admin/);

  for (let batch = 0; batch < 3; batch++) {
    const calls = Array.from({ length: 7 }, (_, n) => ["add_skill", { content: skill(`s${batch}-${n}`) }]);
    await world.turn(A, { calls, from: ADMIN });
  }
  expect((await world.call(A, "list_skills", {})).split("\n")).toHaveLength(20);
});

test("the market pages, unsubscribes, subscribes and removes, for admins only", async () => {
  const world = await World.start();
  const long = "z".repeat(64);
  for (const name of ["a", "b", "c", "d", "e", long]) put(world, `${name}/SKILL.md`, skill(name));
  await world.send(A, ADMIN, `/add_skill ${skill("own")}`);
  const panel = await world.send(A, ADMIN, "/gadmin");
  await world.press(A, "Skills", ADMIN);
  const press = async (...labels: string[]) => {
    for (const label of labels) await world.press(A, label, ADMIN);
  };
  const use = (chat, name: string) => world.call(chat, "use_skill", { name });

  await press("▶", long);
  expect(await world.press(A, "Unsubscribe", MEMBER)).toMatch(/admins/);
  expect(await use(A, long)).toMatch(/Steps/);
  await press("Unsubscribe");
  expect(panel.text).toMatch(/2\/2.*⬜ z/s);
  expect(await use(A, long)).toMatch(/^Error/);
  expect(await use(B, long)).toMatch(/Steps/);
  await press(long, "Subscribe", "◀", "own", "Remove");
  expect(await use(A, long)).toMatch(/Steps/);
  expect(await use(A, "own")).toMatch(/^Error/);
});

test("a chat's secret reaches its own sandbox, redacted, while it has the skill", async () => {
  const world = await World.start(SANDBOX);
  const panel = await world.send(A, ADMIN, `/add_skill ${skill("tides", "Tides", "secrets: TIDE_KEY\n")}`);
  expect(panel.text).toMatch(/TIDE_KEY.*run code/);
  expect(await world.call(A, "use_skill", { name: "tides" })).toMatch(/yet to enter.*TIDE_KEY/);
  await world.stop();
  const setup = await loadSetup(() => readSources({ env: world.env(), cwd: world.dataDir }), {
    output: { write() {} },
  });
  await withApp(setup, async (app) =>
    (await app.hostFor({ name: "skills" }).chat(A.id)).setSecret("TIDE_KEY", "tide-key-0001"),
  );
  await world.start();
  const printKey = (chat) => world.call(chat, "run_shell", { command: 'echo "<$TIDE_KEY>"' }, { from: OPERATOR });

  expect(await printKey(A)).toContain("<[redacted]>");
  expect(await printKey(B)).toContain("<>");
  world.telegram.press(panel, "skills:", ADMIN);
  await world.press(A, "tides", ADMIN);
  await world.press(A, "Remove", ADMIN);
  expect(await printKey(A)).toContain("<>");
});
