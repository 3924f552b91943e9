import { expect, inject, test } from "vitest";
import { Client, clientsAt, codeIn, lastingPort, passTime, startConsole } from "../support/console.ts";
import { until } from "../support/helpers.ts";
import { skald } from "../support/life.ts";
import { ADMIN, MEMBER, OPERATOR, user } from "../support/telegram.ts";
import { A, B } from "../support/world.ts";

const [MINUTE, DAY] = [60_000, 86_400_000];
const SWITCH = [`PUT /chats/${A.id}/tools/get_current_time`, { enabled: false }] as const;

test("an admin's link comes in private and works once, even for two at once", async () => {
  const { world, stranger, askForLink } = await startConsole();
  const posted = await world.send(A, ADMIN, "/console");
  expect([codeIn(posted.text), posted.buttons[0].url]).toEqual([undefined, expect.stringContaining(`console${A.id}`)]);
  const code = codeIn(await askForLink(ADMIN, A));
  const both = await Promise.all([1, 2].map(() => stranger.call("POST /session", { code })));
  expect(both.toSorted((a, b) => a.status - b.status)).toMatchObject([
    { status: 200, role: "admin", chatId: A.id },
    { status: 401, reason: "bad_code" },
  ]);
  expect(world.log).not.toContain(code);
});

test("a link lasts 10 minutes and a session 7 days, and neither stands in for the other", async () => {
  const { stranger, askForLink, adminOf } = await startConsole();
  const admin = await adminOf();
  const [name, token] = admin.headers.cookie.split("=");
  const code = codeIn(await askForLink(ADMIN, A));
  expect((await stranger.with({ cookie: `${name}=${code}` }).call("GET /chats")).reason).toBe("signed_out");
  expect((await stranger.call("POST /session", { code: token })).reason).toBe("bad_code");
  passTime(10 * MINUTE);
  expect((await stranger.call("POST /session", { code })).reason).toBe("bad_code");
  await admin.ok("GET /chats");
  passTime(7 * DAY);
  expect((await admin.call("GET /chats")).reason).toBe("signed_out");
});

test("a member gets no link, and a demoted admin loses both link and session", async () => {
  const { world, stranger, askForLink, adminOf } = await startConsole();
  const admin = await adminOf();
  expect(await askForLink(MEMBER, A)).toContain("Only that group's admins");
  expect(codeIn(await askForLink(ADMIN))).toBeUndefined();
  for (const id of ["", "x", "1.5", "1e30", ADMIN.id]) expect(codeIn(await askForLink(ADMIN, { id }))).toBeUndefined();
  const code = codeIn(await askForLink(ADMIN, A));
  world.telegram.admins.delete(ADMIN.id);
  expect(codeIn(await askForLink(ADMIN, A))).toBeUndefined();
  expect((await stranger.call("POST /session", { code })).reason).toBe("not_admin");
  expect((await admin.call(...SWITCH)).reason).toBe("not_admin");
  expect((await admin.call(`GET /chats/${A.id}/usage`)).reason).toBe("not_admin");
  await admin.ok("DELETE /session");
});

test("a session ends with its operator's place in ADMIN_IDS, or its group's access", async () => {
  const { operator, stranger, askForLink, adminOf } = await startConsole({ file: { ADMIN_IDS: true } });
  const [admin, own] = [await adminOf(), await stranger.signIn(codeIn(await askForLink(OPERATOR)))];
  await own.ok(`PUT /chats/${A.id}/access`, { access: "denied" });
  expect((await admin.call(`GET /chats/${A.id}/usage`)).reason).toBe("not_admin");
  await operator.ok("PATCH /config", { ADMIN_IDS: "99" });
  expect((await own.call("GET /chats")).reason).toBe("not_operator");
});

test("`skald console` signs in the operator, and with --chat opens one group alone", async () => {
  const { world, stranger } = await startConsole();
  for (const chat of [A, B]) await world.send(chat, MEMBER, "/help");
  const signIn = async (...args) => stranger.signIn(codeIn((await skald(world, "console", ...args)).said));
  expect(await (await signIn()).items("/chats")).toHaveLength(2);
  const one = await signIn(`--chat=${A.id}`);
  expect(await one.items("/chats")).toMatchObject([{ id: A.id }]);
  await one.ok(...SWITCH);
  expect((await one.call("GET /config")).status).toBe(403);
  expect(await skald(world, "console", "--chat=-5")).toEqual({ code: 1, said: "The bot knows no group -5.\n" });
});

test("the cookie is hidden from scripts and other sites, and only its own page changes anything", async () => {
  const { world, stranger, askForLink, adminOf } = await startConsole();
  const admin = await adminOf();
  const cookieAt = async (origin) => {
    const code = codeIn(await askForLink(ADMIN, A));
    return (await stranger.with({ origin }).ok("POST /session", { code })).headers.get("set-cookie");
  };
  expect(await cookieAt("http://bot.test")).toMatch(/^skald_\w+=[\w-]{32}; Max-Age=604\d+; HttpOnly; SameSite=Strict$/);
  expect(await cookieAt("https://bot.test")).toMatch(/; Secure$/);
  const { cookie } = admin.headers;
  for (const headers of [{ origin: "https://elsewhere.test" }, { origin: "null" }, {}]) {
    const other = new Client(admin.url, { cookie, ...headers });
    expect(await other.call(...SWITCH)).toMatchObject({ status: 403, error: expect.stringContaining(admin.url) });
    expect((await other.call("DELETE /session")).reason).toBe("other_origin");
  }
  expect((await admin.with({ "content-type": "text/plain" }).call(...SWITCH)).status).toBe(415);
  expect((await world.turn(A)).tools).toContain("get_current_time");
  await admin.ok(...SWITCH);
  expect((await world.turn(A)).tools).not.toContain("get_current_time");
});

test("after 20 wrong attempts every token is refused, but a right code and a session pass", async () => {
  const { operator, stranger, adminOf } = await startConsole();
  const wrong = () => stranger.with({ "accept-language": "zh-CN" }).call("POST /session", { code: "wrong" });
  for (let attempt = 0; attempt < 10; attempt++) {
    expect((await wrong()).status).toBe(401);
    expect((await stranger.with({ authorization: "Bearer wrong" }).call("GET /chats")).reason).toBe("bad_token");
  }
  expect(await wrong()).toMatchObject({ status: 429, error: expect.stringContaining("一分钟") });
  expect((await operator.call("GET /chats")).status).toBe(429);
  await (await adminOf()).ok("GET /chats");
});

test("with no token set, none passes", async () => {
  const { stranger } = await startConsole({ env: { WEB_PANEL_ACCESS_TOKEN: undefined } });
  for (const authorization of ["Bearer", "Bearer undefined"])
    expect((await stranger.with({ authorization }).call("GET /chats")).reason).toBe("bad_token");
});

test("an admin sees and ends their own sessions, and an operator anyone's", async () => {
  const { world, operator, adminOf } = await startConsole();
  const colleague = user(20, "Colleague");
  world.telegram.admins.add(colleague.id);
  const [laptop, phone, other] = [await adminOf(), await adminOf(), await adminOf(A, colleague)];
  const [theirs, onPhone, onLaptop] = (await operator.items("/sessions")).map(({ id }) => id);
  expect((await laptop.items("/sessions")).map(({ id }) => id)).toEqual([onPhone, onLaptop]);
  for (const id of [theirs, "x"]) expect((await laptop.call(`DELETE /sessions/${id}`)).status).toBe(404);
  await laptop.ok(`DELETE /sessions/${onPhone}`);
  await operator.ok(`DELETE /sessions/${theirs}`);
  await laptop.ok("DELETE /session");
  for (const ended of [laptop, phone, other]) expect((await ended.call("GET /chats")).reason).toBe("signed_out");
});

test.runIf(inject("postgres"))("two processes share sessions, settings and the chat page", async () => {
  const { world, operator, adminOf } = await startConsole({ file: { LLM_MODEL: true } });
  const port = await lastingPort();
  world.launch({ WEB_PANEL_PORT: port });
  const second = clientsAt(`http://127.0.0.1:${port}`).operator;
  await until("its chat", () => second.ok("POST /chat", { text: "/help" }).catch(() => false), 40);
  const admin = await adminOf();
  const there = new Client(second.url, admin.headers);
  await there.ok(...SWITCH);
  await there.ok("DELETE /session");
  expect((await admin.call("GET /chats")).status).toBe(401);
  await Promise.all([
    operator.ok("PATCH /config", { LLM_MODEL: "demo-model" }),
    second.ok("PATCH /config", { PERSONA: "A ferryman" }),
  ]);
  for (const client of [operator, second])
    await until("both changes", async () => /ferryman.*demo-model/.test((await client.ok("GET /config")).text));
  await until("the answer", async () => (await operator.items("/chat")).length === 2);
});
