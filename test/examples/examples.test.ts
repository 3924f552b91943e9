// The examples, loaded by the built bot through PLUGINS as a user's plugins are.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseFeed } from "../../examples/feed/read.mjs";
import { serve, until } from "../support/helpers.ts";
import { ADMIN, MEMBER } from "../support/telegram.ts";
import { A, B, World } from "../support/world.ts";

async function botWith(plugin: string, config = {}) {
  const world = await World.create({ PLUGINS: `./examples/${plugin}`, ...config });
  cpSync("examples", join(world.dataDir, "examples"), { recursive: true });
  const say = async (from, text: string, chat = A) => (await world.send(chat, from, text)).text;
  return { world, say, bot: await world.spawn() };
}

const rss = (...items: string[]) => `<rss version="2.0"><channel><title>News</title>${items.join("")}</channel></rss>`;
const item = (title: string, link = `https://news.test/${title}`) =>
  `<item><title>${title}</title><link>${link}</link></item>`;

test("a fortune holds for the day, differs between members, and costs no model call", async () => {
  const { world, say } = await botWith("fortune.mjs", { LOCALE: "zh-CN", TIMEZONE: `Etc/GMT${noonOffset()}` });
  const mine = await say(MEMBER, "/fortune");
  expect(mine).toMatch(/^(.吉|凶)：/);
  expect(await say(MEMBER, "/fortune", B)).toBe(mine);
  const others = Array.from({ length: 14 }, (_, n) => say({ ...MEMBER, id: 7000 + n }, "/fortune"));
  expect(new Set(await Promise.all(others)).size).toBeGreaterThan(1);
  expect(world.model.requests).toEqual([]);
});

/** A zone in which midnight is far off. */
function noonOffset() {
  const hours = new Date().getUTCHours() - 12;
  return hours < 0 ? hours : `+${hours}`;
}

test("a quiz takes one model call, is marked after a crash, and forgets whoever asks", async () => {
  const { world, say, bot } = await botWith("quiz.mjs", { QUIZ_SECONDS: 5 });
  const question = { question: "The longest river?", answer: "Nile", wrong: ["Rhine", "Thames"] };
  world.model.script = () => ({ calls: [["ask_quiz", question]] });
  world.telegram.mention(A, MEMBER, "quiz us on rivers");
  const posted = await world.sees(A, "The longest river?");
  const option = (name: string) => [posted.poll.options.findIndex(({ text }) => text === name)];
  world.telegram.vote(posted, MEMBER, option("Nile"));
  world.telegram.vote(posted, ADMIN, option("Rhine"));
  expect(await say(ADMIN, "/scores")).toBe("Nobody has scored yet.");
  await bot.kill();
  await world.spawn();

  expect((await world.sees(A, "The answer")).text).toBe(`The answer: Nile\nGot it right: ${MEMBER.first_name}`);
  expect(posted.poll.is_closed).toBe(true);
  expect(world.model.requests).toHaveLength(1);
  expect(await say(ADMIN, "/scores")).toBe(`1 · ${MEMBER.first_name}`);
  expect(await say(ADMIN, "/scores", B)).toBe("Nobody has scored yet.");
  await world.forget(A, MEMBER);
  await until("the points to go", async () => (await say(ADMIN, "/scores")) === "Nobody has scored yet.");
});

test("a feed's new entries are posted once and as text, through an outage and a crash", async () => {
  const site = { body: rss(item("old")), status: 200, reads: 0 };
  const origin = await serve((request, response) => {
    site.reads++;
    const pages = { "/page": "<html>", "/huge": rss("x".repeat(3e6)) };
    response.writeHead(site.status).end(pages[request.url] ?? site.body);
  });
  const unlisted = await serve((_, response) => response.end(rss()));
  const { world, say, bot } = await botWith("feed/index.mjs", { FEED_SECONDS: 1, PRIVATE_NETWORK_ALLOWLIST: origin });
  const afterReads = (count: number, from = site.reads) => until("more reads", () => site.reads >= from + count, 30);

  expect(await say(MEMBER, `/subscribe ${origin}/rss`)).toMatch(/admin/i);
  expect(site.reads).toBe(0);
  expect(await say(ADMIN, `/subscribe ${unlisted}`)).toContain("private address");
  expect(await say(ADMIN, `/subscribe ${origin}/page`)).toContain("not an RSS or Atom feed");
  expect(await say(ADMIN, `/subscribe ${origin}/huge`)).toContain("larger than the limit");
  expect(await say(ADMIN, `/subscribe ${origin}/rss`)).toContain("Subscribed");
  expect(await say(ADMIN, `/subscribe  ${origin}/rss `)).toContain("already");
  expect(await say(ADMIN, "/unsubscribe")).toContain(`${origin}/rss`);

  const title = `**new** [me](user:${MEMBER.id})`;
  site.body = rss(item(title, "https://news.test/?a=](user:1)"), item("old"));
  const post = await world.sees(A, "**new**");
  expect(post.text).toBe(title);
  expect(post.entities).toMatchObject([{ type: "text_link", url: "https://news.test/?a=%5d%28user:1%29" }]);

  site.status = 503;
  await afterReads(1);
  await bot.kill();
  site.status = 200;
  site.body = site.body.replace("<item>", `${[7, 6, 5, 4, 3, 2, 1].map((n) => item(`n${n}`)).join("")}<item>`);
  await world.spawn();
  expect((await world.sees(A, "n7")).text.split("\n\n")).toEqual(["n7", "n6", "n5", "n4", "n3", "(+2)"]);
  await afterReads(2);
  expect(world.telegram.in(A).filter(({ text }) => /old|\*\*new|n7/.test(text))).toHaveLength(2);
  expect(await say(ADMIN, `/unsubscribe ${origin}/rss`)).toBe("Unsubscribed.");
  expect(await say(ADMIN, "/unsubscribe")).not.toContain(origin);
});

test("Atom, CDATA, entities and odd links are read", () => {
  const atom = `<feed><entry><title type="html">It&amp;#8217;s &amp;amp; 茶</title><id>1</id>
    <link rel="self" href="/self"/><link href='/posts/1?a=1&amp;b=2' rel="alternate"/></entry></feed>`;
  const read = (xml: string) => parseFeed(xml, "https://news.test/feed").map(({ title, link }) => [title, link]);
  expect(read(atom)).toEqual([["It’s & 茶", "https://news.test/posts/1?a=1&b=2"]]);
  const odd = item("\r\n<![CDATA[On <item> tags]]>", "javascript:alert(1)");
  expect(read(rss(odd, odd))).toEqual([["On <item> tags", "https://news.test/feed"]]);
});

test("any feed gives a bounded list of web links", () => {
  const piece = fc.constantFrom(
    ..."<item>|<title>|</title>|<link |<link>|</link>|href='|<![CDATA[|&#x|&#0;|>".split("|"),
  );
  const feeds = fc.tuple(fc.array(fc.oneof(piece, fc.string())), fc.constantFrom(1, 5000));
  const holds = fc.property(feeds, ([pieces, times]) => {
    const entries = parseFeed(rss(pieces.join("").repeat(times)), "https://news.test/");
    return entries.length <= 500 && entries.every(({ title, link }) => title.length <= 200 && /^https?:/.test(link));
  });
  fc.assert(holds, { seed: 1 });
});

test("the guide's code is the examples' own", () => {
  const lines = (text: string) => text.split("\n").map((line) => line.trim());
  const sources = ["fortune.mjs", "quiz.mjs", "feed/index.mjs"].map((name) => readFileSync(`examples/${name}`, "utf8"));
  const quoted = [...readFileSync("docs/plugins.md", "utf8").matchAll(/```js\n(.*?)\n```/gs)];
  expect(quoted).toHaveLength(3);
  for (const [index, [, code]] of quoted.entries()) expect(lines(sources[index]).join()).toContain(lines(code).join());
});
