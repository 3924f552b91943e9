import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Client } from "../../plugins/memory/viking/client.ts";
import { attached, bury, idIn, OTHER, recalledIn, summaryRequests } from "../plugins/memory/support.ts";
import { findings } from "../plugins/web/doctor.ts";
import { forward, isOnDisk, scratchDir, sendJson, serve, sleep, until } from "../support/helpers.ts";
import { ADMIN, direct, MEMBER, OPERATOR } from "../support/telegram.ts";
import { A, B, runSkald, World } from "../support/world.ts";
import { startOpenViking } from "./support/openviking.ts";

let viking: Awaited<ReturnType<typeof startOpenViking>>;

function runIn(authMode: string, chatKey?: string) {
  beforeAll(async () => {
    viking = await startOpenViking({ authMode, chatKey });
  });
  afterAll(() => viking?.stop());
}

async function synced(world) {
  const isEmpty = async () => (await world.send(A, OPERATOR, "/viking sync")).text.includes("Backlog: 0") || sleep(500);
  await until("an empty backlog", isEmpty, 90).catch((error) =>
    Promise.reject(new Error(world.log.slice(-2000), { cause: error })),
  );
}

/** The server's files may vanish while they are read. */
function holds(text: string) {
  try {
    return isOnDisk(join(viking.workspace, "viking"), text);
  } catch {
    return true;
  }
}

const gone = (text: string) => until(`"${text}" to leave the server`, async () => !holds(text) || sleep(300), 60);
const find = (world, chat, query: string) => world.call(chat, "find_memory", { query });

/** A server that has just started may miss the deadline for a search. */
async function found(world, chat, query: string) {
  const attempt = () => find(world, chat, query).then((result) => (idIn(result) ? result : sleep(1000)));
  return until(`a memory for "${query}"`, attempt, 60);
}

async function keepsChatsApart() {
  const world = await World.start(viking.env);
  await world.call(A, "add_memory", { content: "Mei's car is crimson" });
  await world.call(B, "add_memory", { content: "Yun's car is turquoise", about: MEMBER.id });
  await world.restart();
  await synced(world);
  expect((await found(world, A, "automobile")).match(/crimson|turquoise/g)).toEqual(["crimson"]);
  expect((await found(world, B, "automobile")).match(/crimson|turquoise/g)).toEqual(["turquoise"]);
  expect(await find(world, A, "submarine")).toContain("No memory");
  const doctor = runSkald(["doctor", "--json"], world.env(), world.dataDir);
  await doctor.exit;
  expect(doctor.stdout).toMatch(/"0\.5\.2, (trusted|api_key)"/);
}

async function findsRefusedEmbeddings() {
  const world = await World.create(viking.env);
  viking.models.refusesEmbeddings = true;
  const [finding] = await findings(world, "openviking");
  viking.models.refusesEmbeddings = false;
  expect(finding).toMatchObject({ status: "fail", fix: expect.stringContaining("embedding") });
  const root = clientWith({});
  const isTidy = async () => !JSON.stringify(await root.call("GET", "/admin/accounts")).includes("-0-") || sleep(300);
  await until("the trial account to go", isTidy, 60);
}

const clientWith = (headers: object) =>
  new Client(
    fetch,
    viking.origin,
    { "x-api-key": viking.env.OPENVIKING_API_KEY, ...headers },
    new AbortController().signal,
  );

describe("in api_key mode, with an empty LLM_API_KEY", () => {
  runIn("api_key", "");
  test("doctor finds an embedding model that refuses", findsRefusedEmbeddings);
  test("chats find by meaning only what is theirs, after a restart too", keepsChatsApart);
});

describe("in trusted mode", () => {
  runIn("trusted");
  test("chats find by meaning only what is theirs, after a restart too", keepsChatsApart);

  test("doctor finds an embedding model that refuses", findsRefusedEmbeddings);

  test("doctor names another version", async () => {
    const relay = await serve((request, response) =>
      request.url === "/health"
        ? sendJson(response, 200, { version: "v0.6.0", auth_mode: "trusted" })
        : forward(viking.origin, request, response),
    );
    const world = await World.create({ ...viking.env, OPENVIKING_URL: relay });
    expect(await findings(world, "openviking")).toMatchObject([
      { status: "warn", fix: expect.stringContaining("0.5.2") },
    ]);
  });

  test("a folder of over 1,000 entries is listed whole", async () => {
    const client = clientWith({ "x-openviking-account": "wide", "x-openviking-user": "chat" });
    await client.call("POST", "/fs/mkdir", { uri: "viking://resources/wide" });
    // Through the API, each file would wait for its embedding.
    const folder = join(viking.workspace, "viking/wide/resources/wide");
    for (let n = 0; n < 1100; n++) writeFileSync(join(folder, `${n}.md`), "x");
    const entries = await client.tree("viking://resources/wide", 2);
    expect([entries.length, new Set(entries.map(({ rel_path }) => rel_path)).size]).toEqual([1100, 1100]);
  });

  test("turning it on later sends the backlog, and edits and erasures follow", async () => {
    const world = await World.start({ CONTEXT_MAX_TOKENS: 500 });
    const march = { date: Date.parse("2025-03-04") / 1000 };
    const said = world.telegram.say(A, MEMBER, "my doctor is Okonkwo", march);
    world.telegram.say(A, OTHER, "noted, Zanzibar", march);
    await bury(world, A);
    await world.restart(viking.env);
    await synced(world);
    expect(recalledIn(await world.ask(A, "physician?"))).toContain("Member#13: my doctor is Okonkwo");

    world.telegram.push({ edited_message: { ...said, text: "my doctor is Lindqvist", edit_date: said.date + 5 } });
    await synced(world);
    await gone("Okonkwo");
    expect(holds("Lindqvist")).toBe(true);
    await world.forget(A, MEMBER);
    await gone("Lindqvist");
    expect(holds("Zanzibar")).toBe(true);

    await world.send(A, ADMIN, "/gadmin");
    for (const label of ["Memory", "Erase it all", "Yes, erase"]) await world.press(A, label, ADMIN);
    await gone("Zanzibar");
    await world.call(A, "add_memory", { content: "the car is new" });
    await synced(world);
    expect(await found(world, A, "automobile")).toContain("is new");
  });

  test("its summary and extraction take the place of our model call, and are charged", async () => {
    const world = await World.start({ ...viking.env, GROUP_DAILY_TOKENS: 100_000 });
    viking.models.extract = () => ({
      preferences: [{ page_id: 100, peer_id: "u13", user: "u13", topic: "tea", content: "Likes oolong tea" }],
    });
    world.telegram.say(A, MEMBER, "nothing beats oolong");
    world.telegram.say(A, ADMIN, "/compact");
    await world.sees(A, "Summarised", 120);
    viking.models.extract = () => ({});
    expect(summaryRequests(world)).toEqual([]);
    expect((await world.send(A, ADMIN, "/usage")).text).toMatch(/1,?540|1\.5k/i);
    expect((await world.ask(A, "hello")).system).toContain("OpenViking's summary.");
    const listed = await found(world, A, "beverage");
    expect(listed).toMatch(/about Member#13.*Likes oolong tea/);
    await world.call(A, "delete_memory", { id: idIn(listed) });
    await gone("Likes oolong");
  });

  test("documents, zipped folders and skills reach it", async () => {
    const world = await World.start(viking.env);
    const dir = scratchDir();
    writeFileSync(join(dir, "kettle.md"), "Descale the kettle monthly.");
    execFileSync("python3", ["-m", "zipfile", "-c", "house.zip", "kettle.md"], { cwd: dir });
    await world.send(A, ADMIN, "/add_resource", attached(world, "house.zip", readFileSync(join(dir, "house.zip"))));
    await world.send(A, ADMIN, "/add_resource", attached(world, "garage.txt", "The car needs oil."));
    await world.send(A, ADMIN, "/add_skill ---\nname: greet\ndescription: Greets.\n---\nSay ahoy to newcomers.");
    await synced(world);
    expect(holds("Say ahoy")).toBe(true);
    expect(await world.call(A, "search_resources", { query: "automobile" })).toContain("needs oil");
    const [, id, path] = /id=(\w+) \(an admin's\) house.zip, path (.+):/.exec(
      await world.call(A, "search_resources", { query: "kettle" }),
    );
    expect(await world.call(A, "read_resource", { id, path })).toContain("Descale");
  });

  test("a Git repository is cloned, and one that is not there is reported", async () => {
    const dir = scratchDir();
    const git = (line: string, input = "") => execFileSync("git", line.split(" "), { cwd: dir, input, stdio: "pipe" });
    writeFileSync(join(dir, "kettle.md"), "Descale the kettle monthly.");
    for (const line of ["init", "add .", "-c user.name=test -c user.email=test@example.org commit -m add"]) git(line);
    const origin = await serve(({ url, method, body }, response) => {
      if (!url.startsWith("/house/notes")) return response.writeHead(404).end();
      const [kind, greeting, option] =
        method === "GET"
          ? ["advertisement", "001e# service=git-upload-pack\n0000", " --advertise-refs"]
          : ["result", "", ""];
      response.writeHead(200, { "content-type": `application/x-git-upload-pack-${kind}` }).write(greeting);
      response.end(git(`upload-pack --stateless-rpc${option} .`, body));
    });
    const world = await World.start({ ...viking.env, PRIVATE_NETWORK_ALLOWLIST: origin });
    await world.send(A, ADMIN, `/add_resource ${origin}/house/notes.git`);
    await world.send(A, ADMIN, `/add_resource ${origin}/house/missing.git`);
    await synced(world);
    const [path] = /\S*kettle\.md/.exec(await world.call(A, "read_resource", { id: "r1" }));
    expect(await world.call(A, "read_resource", { id: "r1", path })).toContain("Descale");
    await world.sees(A, /missing\.git: /);
  });

  test("searches that hang cost no answer, and are then paused", async () => {
    let searches = 0;
    const relay = await serve((request, response) => {
      if (request.url.includes("/search/")) return searches++;
      return forward(viking.origin, request, response);
    });
    const world = await World.start({ ...viking.env, OPENVIKING_URL: relay });
    await world.call(A, "add_memory", { content: "the gate sticks" });
    await synced(world);
    for (let n = 0; n < 5; n++) expect(recalledIn(await world.ask(A, "the gate?"))).toContain("sticks");
    expect(searches).toBe(3);
    expect(world.telegram.textsIn(direct(OPERATOR))).toEqual([expect.stringContaining("timed out")]);
  });

  test("what changes during an outage and a restart arrives once it is back", async () => {
    const world = await World.start(viking.env);
    const id = idIn(await world.call(A, "add_memory", { content: "the car is in Tromso" }));
    await synced(world);
    await viking.halt();
    await world.call(A, "delete_memory", { id });
    await world.call(A, "add_memory", { content: "the car is in Bergen" });
    expect(await find(world, A, "car")).toContain("Bergen");
    expect((await world.send(A, OPERATOR, "/viking")).text).toMatch(/failing.*\nBacklog: [1-9]/);
    await world.stop();
    await viking.resume();
    await world.start();
    await synced(world);
    expect((await found(world, A, "automobile")).match(/Bergen|Tromso/g)).toEqual(["Bergen"]);
    expect(holds("Tromso")).toBe(false);
  });
});
