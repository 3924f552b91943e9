import fc from "fast-check";
import { expect, test } from "vitest";
import { route } from "../../src/router/route.ts";

const ANN = { id: 7, name: "Ann", kind: "user" };
const MESSAGE = { id: 1, date: 0, sender: ANN, text: "hello", attachments: [], mentionsMe: false };
const FACTS = { isPrivate: false, allowed: true, muted: [], aliases: ["Al", "小诗"], commands: new Set(["help"]) };

const command = (name, addressee = "anyone") => ({ command: { name, args: "", addressee } });
const routed = (message, facts = {}) => route({ ...MESSAGE, ...message }, { ...FACTS, ...facts });

test.each([
  ["plain talk", {}, {}, "store unaddressed"],
  ["a mention", { mentionsMe: true }, {}, "answer mention"],
  ["a reply to the bot", { replyTo: { fromMe: true } }, {}, "answer reply"],
  ["a reply to a member", { replyTo: { fromMe: false } }, {}, "store unaddressed"],
  ["a private message", {}, { isPrivate: true }, "answer private"],
  ["an alias in another case", { text: "hi AL!" }, {}, "answer alias"],
  ["an alias inside a word", { text: "also a pal" }, {}, "store unaddressed"],
  ["an alias after a word that holds it", { text: "also, Al?" }, {}, "answer alias"],
  ["a Latin alias beside Chinese", { text: "请问Al在吗" }, {}, "answer alias"],
  ["a Chinese alias in a sentence", { text: "问问小诗吧" }, {}, "answer alias"],
  ["an alias in a forward", { text: "Al said so", forwardedFrom: "Bo" }, {}, "store unaddressed"],
  ["an empty alias", {}, { aliases: [""] }, "store unaddressed"],
  ["another bot's mention", { mentionsMe: true, sender: { ...ANN, kind: "bot" } }, {}, "store from_bot"],
  ["a muted member's mention", { mentionsMe: true }, { muted: [7] }, "drop muted"],
  ["a muted member's command", command("help"), { muted: [7] }, "command help"],
  ["a command for another bot", command("help", "another_bot"), {}, "store other_command"],
  ["an unknown command for any bot", command("dance"), {}, "store other_command"],
  ["an unknown command for this bot", command("dance", "me"), {}, "refuse unknown_command"],
  ["an unknown command in private", command("dance"), { isPrivate: true }, "refuse unknown_command"],
  ["talk in a strange group", {}, { allowed: false }, "drop not_allowed"],
  ["a mention in a strange group", { mentionsMe: true }, { allowed: false }, "refuse not_allowed"],
])("%s", (_, message, facts, expected) => {
  const verdict = routed(message, facts);
  expect(`${verdict.action} ${verdict.action === "command" ? verdict.name : verdict.reason}`).toBe(expected);
});

const messages = fc.record({
  sender: fc.constantFrom("user", "bot", "anonymous_admin", "channel").map((kind) => ({ ...ANN, kind })),
  text: fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("Al?", "小诗")),
  mentionsMe: fc.boolean(),
  replyTo: fc.option(fc.record({ fromMe: fc.boolean() }), { nil: undefined }),
  command: fc.option(
    fc.record({
      name: fc.constantFrom("help", "dance"),
      addressee: fc.constantFrom("me", "anyone", "another_bot"),
    }),
    { nil: undefined, freq: 2 },
  ),
});
const facts = fc.record({ isPrivate: fc.boolean(), allowed: fc.boolean(), muted: fc.subarray([7, 8]) });

test.each([
  ["a chat that is not allowed", {}, { allowed: false }, ["answer", "store"]],
  ["a muted member", { sender: ANN }, { muted: [7] }, ["answer", "store", "refuse"]],
  ["another bot", { sender: { ...ANN, kind: "bot" } }, {}, ["answer", "command", "refuse"]],
])("whatever %s says, some things never follow", (_, ofMessage, ofChat, forbidden) => {
  fc.assert(
    fc.property(messages, facts, (message, chat) => {
      expect(forbidden).not.toContain(routed({ ...message, ...ofMessage }, { ...chat, ...ofChat }).action);
    }),
  );
});

test("an alias between spaces calls the bot, whatever characters it has", () => {
  const text = fc.string({ unit: "grapheme" });
  fc.assert(
    fc.property(text, fc.string({ minLength: 1 }), text, (before, alias, after) => {
      expect(routed({ text: `${before} ${alias} ${after}` }, { aliases: [alias] }).action).toBe("answer");
    }),
  );
});
