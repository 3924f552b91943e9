import fc from "fast-check";
import { expect, test } from "vitest";
import { parseCq } from "../../../src/channels/qq/wire.ts";
import { PNG, serve } from "../../support/helpers.ts";
import { ADMIN, asCq, at, direct, ME, MEMBER, OPERATOR, person, text } from "./onebot.ts";
import { CHOIR, CLUB, listening, to } from "./support.ts";

const FLAVOURS = ["napcat", "llonebot", "lagrange"];
const download = (channel, file) => channel.download(file, AbortSignal.timeout(10_000)).then(Buffer.from);

test("a CQ string gives back the segments that it was made of, whatever was typed", () => {
  const pieces = fc.constantFrom("[CQ:at,qq=all]", "&amp;", "&#91;", "&#44;", "[", "]", ",", "=", "&", "字");
  const typed = fc.array(pieces, { minLength: 1 }).map((parts) => parts.join(""));
  const survives = (words, url) => {
    const segments = [text(words), { type: "image", data: { url } }, text(words)];
    expect(parseCq(asCq(segments))).toEqual(segments);
  };
  fc.assert(fc.property(typed, typed, survives), { seed: 1 });
});

test.each([false, true])("mentions and commands are read as people type them (as strings: %s)", async (asStrings) => {
  const { qq, said } = await listening({ asStrings });
  const command = (name, args, addressee) => ({ command: { name, args, addressee } });
  for (const [content, expected] of [
    [[at(ME), " 你好"], { text: "你好", mentionsMe: true }],
    [[at(ME), " "], { text: "@小诗", mentionsMe: true }],
    [["问问 ", at(ME), " 和 ", at(ADMIN)], { text: "问问 @小诗 和 @Admin", mentionsMe: true }],
    [[at("all"), " 开会"], { text: "@all 开会", mentionsMe: false }],
    ["＠小诗 在吗", { mentionsMe: true }],
    ["mei@小诗.cn", { mentionsMe: false }],
    [`[CQ:at,qq=${ME.id}] hi`, { text: `[CQ:at,qq=${ME.id}] hi`, mentionsMe: false }],
    [[at(ME), " /Remind 5m 茶"], command("remind", "5m 茶", "me")],
    ["／ｒｅｍｉｎｄ　５分钟", command("remind", "５分钟", "anyone")],
    [["/help ", at(ME)], command("help", "", "me")],
    [[at(ADMIN), " /help"], { command: undefined }],
  ])
    expect(await said(CLUB, MEMBER, content)).toMatchObject(expected);
  await said(CLUB, ADMIN, "remember this");
  const quoted = qq.in(CLUB).at(-1);
  expect(await said(CLUB, MEMBER, [at(ADMIN), " /why"], { replyTo: quoted })).toMatchObject({
    command: { name: "why" },
  });
});

test("what is malformed is skipped, and the next message arrives", async () => {
  const { qq, texts } = await listening();
  const type = fc.constantFrom("text", "at", "reply", "image", "file", "json", "face", "forward", "constructor");
  const data = fc.dictionary(fc.constantFrom("text", "qq", "id", "data", "raw", "content", "url"), fc.jsonValue());
  const event = { post_type: "message", message_type: "group", group_id: CLUB.id, user_id: MEMBER.id };
  for (const [message_id, message] of fc
    .sample(fc.array(fc.record({ type, data })), { seed: 2, numRuns: 60 })
    .entries())
    qq.push({ ...event, message_id, message });
  for (const post_type of ["message", "notice", "request", 7]) qq.push({ post_type, message: null });
  qq.say(CLUB, MEMBER, "still here");
  expect((await texts()).at(-1)).toBe("still here");
});

test("a group and a person with one number are two chats, and our own messages are no events", async () => {
  const twin = person(CLUB.id, "Twin");
  const { qq, said, send, events, texts } = await listening({ flavour: "lagrange" });
  for (const chat of [CLUB, direct(twin)]) {
    qq.nextId = 5;
    await said(chat, twin, "hello");
  }
  expect(events.map(({ kind, title }) => [kind, title])).toEqual([
    ["group", `群 ${CLUB.id}`],
    ["private", "Twin"],
  ]);
  expect(events[0].key).not.toBe(events[1].key);
  await send(CLUB, "ours");
  expect(await texts()).toEqual(["hello", "hello"]);
});

test("an id that recurs is a new message, and replies, recalls and deletions keep the two apart", async () => {
  const { qq, said, hear, channel, send, events } = await listening();
  const messages = [];
  for (const words of ["first", "second"]) {
    qq.nextId = 77;
    messages.push(await said(CLUB, MEMBER, words));
  }
  const [first, second] = messages;
  expect([first.id === second.id, events[0].key === events[1].key]).toEqual([false, false]);
  expect((await said(CLUB, ADMIN, "this", { replyTo: { id: 77 } })).replyTo).toMatchObject({ id: second.id });
  await expect(channel.can.delete(to(CLUB), first.id)).rejects.toMatchObject({ failure: { kind: "refused" } });
  await send(CLUB, "an answer", { replyTo: first.id });
  expect(qq.shown(CLUB)[0].replyTo).toBeUndefined();
  expect(await hear(() => qq.recall(qq.in(CLUB)[1]))).toEqual({ type: "deleted", messageIds: [second.id] });
});

test("an id that has passed to another group's message brings none of its words, and deletes nothing there", async () => {
  const { qq, said, channel, send } = await listening();
  qq.nextId = 9;
  const ours = await said(CLUB, MEMBER, "in the club");
  qq.nextId = 9;
  await said(CHOIR, MEMBER, "the choir's secret");
  expect((await said(CLUB, ADMIN, "this", { replyTo: { id: 9 } })).replyTo.text).toBe("in the club");
  await expect(channel.can.delete(to(CLUB), ours.id)).rejects.toMatchObject({ failure: { kind: "refused" } });
  await send(CLUB, "an answer", { replyTo: ours.id });
  expect([qq.in(CHOIR).length, qq.shown(CLUB)[0].replyTo]).toEqual([1, undefined]);
});

test.each(FLAVOURS)("ids that %s has forgotten still work in replies and pins", async (flavour) => {
  const rig = await listening({ flavour });
  const { qq, said, send } = rig;
  const [asked, id] = [await said(CLUB, MEMBER, "a question"), await send(CLUB, "an answer")];
  const [, answer] = qq.in(CLUB);
  await rig.stop();
  await rig.start();
  await rig.texts();
  qq.forgetIds();
  await send(CLUB, "more", { replyTo: asked.id });
  await rig.channel.can.pin(to(CLUB), id, true);
  expect([answer.pinned, qq.shown(CLUB)[1].replyTo.id]).toEqual([true, qq.in(CLUB)[0].id]);
  qq.forgetIds();
  const quoted = async () => (await said(CLUB, MEMBER, "why?", { replyTo: answer })).replyTo;
  expect(await quoted()).toMatchObject({ id, fromMe: true, text: "an answer" });
  answer.recalled = true;
  expect(await quoted()).toMatchObject({ id, fromMe: true, text: "" });
});

test.each(FLAVOURS)("on %s a forward is its text, and calls nobody", async (flavour) => {
  const { qq, said } = await listening({ flavour });
  const forward = qq.forward([
    [ADMIN, "/reset"],
    [MEMBER, "@小诗 好"],
  ]);
  expect(await said(CLUB, MEMBER, forward)).toMatchObject({
    text: "[forwarded messages]\nAdmin: /reset\n小梅: @小诗 好",
    forwardedFrom: "Admin",
    mentionsMe: false,
    command: undefined,
  });
});

test.each(FLAVOURS)("on %s an expired picture is fetched anew, and an upload counts once", async (flavour) => {
  const { qq, said, hear, channel, texts } = await listening({ flavour });
  const [picture] = (await said(CLUB, MEMBER, qq.file("image", PNG))).attachments;
  const [document] = (await hear(() => qq.upload(CLUB, MEMBER, Buffer.from("名单"), "名单.txt"))).message.attachments;
  expect([picture.kind, document.kind, document.name, await texts()]).toEqual([
    "photo",
    "document",
    "名单.txt",
    ["", ""],
  ]);
  qq.expireAddresses();
  qq.forgetIds();
  expect([await download(channel, picture), String(await download(channel, document))]).toEqual([PNG, "名单"]);
});

test("a recording comes as MP3, or says why it cannot", async () => {
  const { qq, said, channel } = await listening();
  const [voice] = (await said(CLUB, MEMBER, qq.file("record", Buffer.from("ID3 sound")))).attachments;
  expect([voice.kind, voice.name.slice(-4), String(await download(channel, voice))]).toEqual([
    "voice",
    ".mp3",
    "ID3 sound",
  ]);
  qq.flavour = "lagrange";
  await expect(download(channel, voice)).rejects.toThrow("does not convert");
});

test("a private address, a local path and a file past the limit are not read", async () => {
  let requests = 0;
  const elsewhere = await serve((_request, response) => response.end(String(++requests)));
  const { said, channel } = await listening();
  for (const [data, cause] of [
    [{ url: `${elsewhere}/a.png` }, "private address"],
    [{ url: import.meta.url }, "its own disk"],
    [{ url: import.meta.filename, file: import.meta.filename }, "its own disk"],
    [{ url: `${elsewhere}/a.png`, file_size: 2 ** 30 }, "limit of 20 MB"],
  ]) {
    const [file] = (await said(CLUB, MEMBER, { type: "image", data })).attachments;
    await expect(download(channel, file)).rejects.toThrow(cause);
  }
  expect(requests).toBe(0);
});

test("being added, muted and removed is reported, and another's mute is not", async () => {
  const { qq, hear, channel } = await listening();
  const added = await hear(() => qq.join(CLUB, ME, OPERATOR));
  expect(added).toMatchObject({ type: "added", by: { id: String(OPERATOR.id), name: "Operator" } });
  const mute = (user_id, duration) =>
    qq.notice(CLUB, "group_ban", { user_id, duration, sub_type: duration ? "ban" : "lift_ban" });
  // An admin may speak while everyone is muted.
  const own = await hear(() => [mute(MEMBER.id, 60), mute(0, -1), mute(ME.id, 600)]);
  expect(Math.round((own.until - Date.now()) / 60_000)).toBe(10);
  expect(await hear(() => mute(ME.id, 0))).toEqual({ type: "muted", until: 0 });
  qq.admins.delete(ME.id);
  qq.mutes.set(0, 0);
  expect((await hear(() => mute(0, -1))).until).toBeGreaterThan(Date.now());
  expect(await channel.can.mayWrite(to(CLUB))).toBe(false);
  const kicked = () => qq.notice(CLUB, "group_decrease", { sub_type: "kick_me", user_id: ME.id });
  expect(await hear(kicked)).toEqual({ type: "removed" });
});
