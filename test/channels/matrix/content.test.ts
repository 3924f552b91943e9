import fc from "fast-check";
import { expect, test } from "vitest";
import {
  attachmentsIn,
  commandIn,
  edited,
  isFromBot,
  mentionsMe,
  textOf,
} from "../../../src/channels/matrix/content.ts";
import { creatorsIn, Power } from "../../../src/channels/matrix/power.ts";
import { syncSchema } from "../../../src/channels/matrix/wire.ts";

const ME = { id: "@skald:a.example", name: "Skald" };
const eventOf = (content, more = {}) => ({
  ...{ event_id: "$1", type: "m.room.message", sender: "@mei:a.example", origin_server_ts: 1 },
  content: { msgtype: "m.text", ...content },
  ...more,
});
const pill = (id, label = "Skald") => `<a href="https://matrix.to/#/${id}">${label}</a>`;
const LISTED = { "m.mentions": { user_ids: [ME.id] } };
const REPLY = { "m.relates_to": { "m.in_reply_to": { event_id: "$0" } } };

test.each([
  [{ body: "hi", ...LISTED }, true],
  [{ body: `hi ${ME.id}`, "m.mentions": {} }, false],
  [{ body: "@room", "m.mentions": { room: true } }, false],
  [{ body: `请问${ME.id}几点.` }, true],
  [{ body: `${ME.id}.org or ${ME.id}:8448` }, false],
  [{ body: "Skald: hi", formatted_body: pill(ME.id) }, true],
  [{ body: "Skald: hi", formatted_body: pill(encodeURIComponent(ME.id)) }, true],
  [{ body: "Skald: hi", formatted_body: pill("@skald:b.example") }, false],
  [{ body: `> <${ME.id}> old\n\nhi`, formatted_body: `<mx-reply>${pill(ME.id)}</mx-reply>hi`, ...REPLY }, false],
])("%j mentions the bot: %s", (content, expected) => {
  expect(mentionsMe(eventOf(content), ME)).toBe(expected);
});

test("a reply does not inherit a mention", () => {
  const [asking, plain] = [eventOf({ body: "Skald: hi", ...LISTED }), eventOf({ body: "hi" })];
  const reply = (body) => eventOf({ body, ...LISTED, ...REPLY });
  expect([
    mentionsMe(reply("me too"), ME, asking),
    mentionsMe(reply("Skald: me too"), ME, asking),
    mentionsMe(reply("look"), ME, plain),
  ]).toEqual([false, true, true]);
});

test.each([
  ["!Remind 5m tea", { name: "remind", args: "5m tea", addressee: "anyone" }],
  [" ！help", { name: "help", args: "", addressee: "anyone" }],
  ["Skald: /help me", { name: "help", args: "me", addressee: "me" }],
  [`/help${ME.id} me`, { name: "help", args: "me", addressee: "me" }],
  ["/help@skald", { name: "help", args: "", addressee: "me" }],
  ["/help@other:a.example", expect.objectContaining({ addressee: "another_bot" })],
  ["Skald!help", undefined],
  ["!!!", undefined],
  ["!1", undefined],
  ["/usr/bin", undefined],
])("the command in %j", (body, expected) => {
  expect(commandIn(eventOf({ body }), ME)).toEqual(expected);
});

test.each([
  [{ body: "> <@a:x> old\r\n> more\r\n\r\n3", ...REPLY }, "3"],
  [{ body: "> <@a:x> old\n> more\n\n> mine", ...REPLY }, "> mine"],
  [{ body: "> my own quotation\n\nso?", ...REPLY }, "> my own quotation\n\nso?"],
  [{ msgtype: "m.emote", body: "waves" }, "* waves"],
  [{ msgtype: "m.image", body: "cat.png" }, ""],
  [{ msgtype: "m.image", body: "look", filename: "cat.png" }, "look"],
  [{ msgtype: "m.location", body: "Home", geo_uri: "geo:1,2" }, "[location] Home geo:1,2"],
])("the words of %j", (content, expected) => {
  expect(textOf(eventOf(content))).toBe(expected);
});

test("a file is known by its kind, and has an address on Matrix or none", () => {
  const fileIn = (content) => attachmentsIn(eventOf({ body: "a", url: "mxc://a.example/abc", ...content }))[0];
  expect(fileIn({ msgtype: "m.audio", "org.matrix.msc3245.voice": {}, info: { duration: 2500, size: "big" } })).toEqual(
    {
      kind: "voice",
      fileId: "mxc://a.example/abc",
      name: "a",
      seconds: 2.5,
    },
  );
  expect(fileIn({ msgtype: "m.image", info: { mimetype: "image/heic" } }).kind).toBe("document");
  for (const url of ["https://a.example/x", "mxc://../config", "mxc://a.example/../x", "mxc://a.example/x?y"])
    expect(fileIn({ msgtype: "m.file", url })).toBeUndefined();
});

test("an edit counts from the author alone, and changes neither its thread nor who is a bot", () => {
  const original = eventOf({ msgtype: "m.notice", body: "old", ...REPLY });
  const change = {
    "m.new_content": { msgtype: "m.text", body: "new", "m.relates_to": {} },
    "m.relates_to": { rel_type: "m.replace", event_id: "$1" },
  };
  const result = edited(original, eventOf(change));
  expect([result.content, isFromBot(result)]).toMatchObject([{ body: "new", ...REPLY }, true]);
  expect([
    edited(original, eventOf(change, { sender: "@eve:a.example" })),
    edited(original, eventOf({ ...change, "m.new_content": "new" })),
    edited(eventOf(change), eventOf(change)),
    edited({ ...original, event_id: "$2" }, eventOf(change)),
  ]).toEqual([undefined, undefined, undefined, undefined]);
});

test("nothing that an event holds makes reading throw, or spoils its neighbour", () => {
  const fields = "body formatted_body filename url file info m.mentions m.relates_to org.matrix.msc3381.poll.start";
  const content = fc.record({
    msgtype: fc.oneof(fc.constantFrom("m.text", "m.image", "m.location", "__proto__"), fc.jsonValue()),
    ...Object.fromEntries(fields.split(" ").map((name) => [name, fc.jsonValue({ maxDepth: 2 })])),
  });
  const type = fc.constantFrom("m.room.message", "m.sticker", "org.matrix.msc3381.poll.start");
  fc.assert(
    fc.property(content, type, fc.jsonValue(), (given, kind, junk) => {
      const timeline = { events: [junk, eventOf(given, { type: kind })] };
      const [event] = syncSchema.parse({ next_batch: "s", rooms: { join: { r: { timeline } } } }).rooms.join.r.timeline
        .events;
      expect([textOf(event), mentionsMe(event, ME), attachmentsIn(event)]).toEqual([expect.any(String), false, []]);
      commandIn(event, ME);
    }),
  );
});

test("creators outrank all from version 12 on, and an open room does not make everyone an admin", () => {
  const creation = (room_version) => eventOf({ room_version, additional_creators: ["@b:x"] }, { sender: "@a:x" });
  expect([creatorsIn(creation("11")), creatorsIn(creation("12"))]).toEqual([undefined, ["@a:x", "@b:x"]]);
  const power = new Power({ state_default: 0, users: { "@c:x": "50" }, events: { "m.room.message": -5 } }, ["@a:x"]);
  expect([power.admins, power.isAdmin("@d:x"), power.mutedLevel]).toEqual([["@a:x", "@c:x"], false, -6]);
});
