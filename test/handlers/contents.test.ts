import { expect, test } from "vitest";
import { PNG } from "../support/helpers.ts";
import { ADMIN, MEMBER } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

const UNREADABLE = Buffer.from("no model reads this format");
const picturesIn = ({ body }) => JSON.stringify(body.messages).split(PNG.toString("base64")).length - 1;

test.each([
  ["sticker", { emoji: "🐈", is_animated: true, is_video: false }],
  ["document", { file_name: "IMG_0001.HEIC", mime_type: "image/heic" }],
])("a %s that no model reads is shown by its thumbnail", async (kind, fields) => {
  const world = await World.start();
  const { telegram } = world;
  const thumbnail = telegram.file(PNG, { width: 1, height: 1 });
  const reply_to_message = telegram.write(A, ADMIN, "", {
    [kind]: telegram.file(UNREADABLE, { ...fields, thumbnail }),
  });
  const request = await world.turn(A, { extra: { reply_to_message } });
  expect(picturesIn(request)).toBe(1);
  expect(JSON.stringify(request.body)).not.toContain(UNREADABLE.toString("base64"));
});

const paragraph = (text) => ({ type: "paragraph", text });

test.each([
  [
    "poll",
    {
      question: "Where?",
      total_voter_count: 3,
      options: [
        { text: "Park", voter_count: 2 },
        { text: "Pool", voter_count: 1 },
      ],
    },
    "Where? (Park: 2 votes / Pool: 1 votes)",
  ],
  [
    "checklist",
    {
      title: "Trip",
      tasks: [
        { id: 1, text: "tent", completion_date: 1 },
        { id: 2, text: "stove" },
      ],
    },
    "Trip\n[x] tent\n[ ] stove",
  ],
  [
    "rich_message",
    {
      blocks: [
        { type: "heading", text: "Prices" },
        { type: "table", cells: [[{ text: "tea" }, { text: ["3 ", { type: "bold", text: "yuan" }] }]] },
        { type: "list", items: [{ label: "1.", blocks: [paragraph("pay first")] }] },
      ],
    },
    "# Prices\n| tea | 3 yuan |\n1. pay first",
  ],
])("a %s reaches the model in its structure", async (kind, content, shown) => {
  const world = await World.start();
  world.telegram.say(A, ADMIN, "", { [kind]: content });
  expect((await world.turn(A)).prompt).toContain(shown);
});

test("a speaker's username is in the window once", async () => {
  const world = await World.start();
  for (const text of ["one", "two"]) world.telegram.say(A, { ...ADMIN, username: "the_admin" }, text);
  expect((await world.turn(A)).prompt.match(/the_admin/g)).toHaveLength(1);
});

test("a photo stays within reach of a later question, until a reset", async () => {
  const world = await World.start();
  world.telegram.say(A, ADMIN, "", world.telegram.photo(PNG));
  world.telegram.say(A, MEMBER, "nice");
  expect(picturesIn(await world.turn(A))).toBe(1);
  await world.send(A, ADMIN, "/reset");
  expect(picturesIn(await world.turn(A))).toBe(0);
});
