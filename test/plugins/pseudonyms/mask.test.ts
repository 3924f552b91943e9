import fc from "fast-check";
import { expect, test } from "vitest";
import { talkLine } from "../../../plugins/memory/lines.ts";
import { maskOf } from "../../../plugins/pseudonyms/mask.ts";
import { Roster } from "../../../plugins/pseudonyms/roster.ts";
import { Rosters } from "../../../plugins/pseudonyms/rosters.ts";
import { frameMessage } from "../../../src/api/frames.ts";

const CHAT = { bot: { name: "Skald Bot", username: "skald_bot" }, locale: "en" };
const person = (name: string, at = 0, more = {}) => ({ id: 7_000_001 + at, name, kind: "user", ...more });

function maskWith(members, key = "key") {
  const roster = new Roster();
  for (const [at, member] of members.entries()) roster.add(typeof member === "string" ? person(member, at) : member);
  return maskOf(roster, key, CHAT);
}

const shapeOf = (hidden: string) => hidden.replace(/Anon\d{8}/g, "X").replace(/909\d{8}/g, "N");
const joined = (pieces, maxLength: number) => fc.array(pieces, { minLength: 1, maxLength }).map((all) => all.join(""));
const AWKWARD = [
  ..."\"<>'\\.*([$#:_@ \n‍é小明林🌸９",
  "Mei",
  "mei",
  "MEI",
  "msg",
  "Anon",
  "123",
  "12345678",
  "909",
  "7000001",
];

test("any text comes back as it was, whatever the names, even with labels typed into it", () => {
  const awkward = fc.oneof(
    fc.constantFrom(...AWKWARD, '<msg "', "Skald Bot"),
    fc.string({ unit: "grapheme", maxLength: 2 }),
  );
  fc.assert(
    fc.property(fc.array(joined(awkward, 4), { maxLength: 5 }), joined(awkward, 30), (names, talk) => {
      const plain = `${talk}${names.join("")} ${names.join(" ")} 7000001`;
      const text = plain + maskWith(names).hide(plain) + talk;
      const mask = maskWith(names);
      expect(mask.reveal(mask.hide(text), false)).toBe(text);
    }),
    { numRuns: 1000 },
  );
});

test("no name, username or id is left, in talk or as the prompt writes them", () => {
  const word = fc.oneof(
    fc.stringMatching(/^[BKZ][qxzjv]{3,12}$/),
    joined(fc.constantFrom(..."王晓琳张伟"), 4).map((name) => `李${name}`),
  );
  const glue = fc.constantFrom(" ", ' "', "> ", ".*", "\\", " (", "#", " 🌸 ", "​", "\t");
  fc.assert(
    fc.property(
      word,
      glue,
      word,
      word,
      fc.stringMatching(/^[qxzjv]{4,8}_[qxzjv]{4}$/),
      (a, gap, b, former, username) => {
        const sender = person(a + gap + b, 0, { username, formerNames: [former] });
        const text = `${sender.name.toUpperCase()}, ${b}? 问${former.toLowerCase()}吧 _${a}_ t.me/${username} ${sender.id}`;
        const entry = { role: "user", sender, text, date: 0, quote: { sender, text } };
        const prompt = [frameMessage(entry, "UTC", 1), talkLine(entry), JSON.stringify(sender.name)].join("\n");
        const hidden = maskWith([sender]).hide(prompt).toLowerCase();
        for (const secret of [a, b, former, ...username.split("_"), String(sender.id)])
          expect(hidden).not.toContain(secret.toLowerCase());
      },
    ),
  );
});

test.each([
  [["Al", "Alma"], "Al, also Alma and Almanac", "X, also X and Almanac"],
  [["Ana Lima"], "ana lima, ana, Lima, lima beans", "X X, X, X, lima beans"],
  [["小明", "王小明", "林"], "王小明和小明说，小，明，森林 林#7000003", "X和X说，小，明，森林 X#N"],
  [["Will"], "Will you ask Will? I will.\nid=h4 Will: hi", "Will you ask X? I will.\nid=h4 X: hi"],
  [["Ｍｅｉ", "🌸"], "Mei 🌸\nid=h4 🌸: hi", "X 🌸\nid=h4 X: hi"],
  [["Skald", "Bot"], "@skald_bot, Skald Bot and Skald", "@skald_bot, Skald Bot and X"],
  [[{ id: 13, name: "42" }], "13 of 42 at 13:42 [42](user:13)", "13 of 42 at 13:42 [N](user:N)"],
  [[], 'id=5550001 "An \\"Admin\\"" @boss', 'id=N "X \\"X\\"" @X'],
])("members %j turn %j into %j", (members, text, shape) => {
  expect(shapeOf(maskWith(members).hide(text))).toBe(shape);
});

test("members who are named like our tags, and strangers, are hidden and the frames stay whole", () => {
  const sender = person("msg");
  const quote = { sender: person("Zora Q", 99, { username: "zora" }), text: "hi" };
  const framed = frameMessage({ sender, date: 0, text: "data", quote, forwardedFrom: "陈老师" }, "UTC", 5);
  const mask = maskWith([sender, "quote", "from", "user", "ID", "name", "data", "01", "</msg>"]);
  expect(shapeOf(mask.hide(`${framed} [name](user:ID)`))).toBe(
    '<msg "X" user=N at="01-01 00:00" forwarded_from="X" id=h5><quote "X X" user=N username="@X">hi</quote>data</msg> [name](user:ID)',
  );
});

test("labels are the same in each call, differ between chats, and keep namesakes apart by their ids", () => {
  const text = "Mei#7000001 Mei#7000002";
  const hidden = maskWith(["Mei", "Mei"]).hide(text);
  expect(maskWith(["Yun", person("Mei", 0), person("Mei", 1)]).hide(`Yun ${text}`)).toContain(hidden);
  expect(new Set(`${hidden} ${maskWith(["Mei", "Mei"], "another").hide(text)}`.split(/[ #]/)).size).toBe(6);
});

test("no label is shown in another case, in part, or where the model made it up", () => {
  const mask = maskWith(["Mei"]);
  const hidden = mask.hide("Hi Mei 7000001!");
  expect(mask.reveal(hidden.toUpperCase(), false)).toBe("HI Mei 7000001!");
  for (let length = 0; length <= hidden.length; length++)
    expect("Hi Mei 7000001!".startsWith(mask.reveal(hidden.slice(0, length), true))).toBe(true);
  expect(mask.reveal("Anon00000000 and Anon1234 have a", false)).toBe("someone and someone have a");
});

test("the members are read once, and a newcomer is known by the next call", async () => {
  const members = Array.from({ length: 5000 }, (_, at) => ({ ...person(`Zq${at}x Kv${at}`, at), formerNames: [] }));
  const [entries, stored, reads] = [[], new Map(), []];
  const chat = {
    id: 1,
    exclusively: (_signal, work) => work(),
    storage: { get: async (key) => stored.get(key), set: async (key, value) => stored.set(key, value) },
    members: { list: async (query) => reads.push(query) && members },
    history: { list: async ({ after = 0 }) => entries.filter(({ id }) => id > after) },
  };
  const rosters = new Rosters();
  await rosters.of(chat);
  entries.push({ id: 1, role: "user", sender: person("Newcomer", 5000) });
  const { roster, key } = await rosters.of(chat);
  expect(shapeOf(maskOf(roster, key, CHAT).hide("newcomer, Zq4999x"))).toBe("X, X");
  expect(reads).toHaveLength(1);
});
