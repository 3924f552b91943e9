// Answers with tables or formulas, from the model to Telegram.
import { expect, test, vi } from "vitest";
import { until } from "../support/helpers.ts";
import { inTopic, MEMBER, Refusal, TOKEN, user } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

const TABLE = "| Name | Owes |\n|---|--:|\n| **Teo** | $5 |";
const PLAIN = "Name | Owes\nTeo  | $5\n\nEnd.";

/** With `isStreamed`, the answer waits until a preview stands in the chat. */
async function answer(world, text: string, { isStreamed = false, extra = {} } = {}) {
  world.model.script = async ({ results }) => {
    if (isStreamed && !results.length) return { calls: [["get_current_time", {}]] };
    if (isStreamed) await until("the preview", () => world.telegram.in(A).length);
    return { text: `${text}\n\nEnd.` };
  };
  const question = world.telegram.mention(A, MEMBER, "who owes?", extra);
  await world.sees(A, "End.");
  return { question, messages: world.telegram.in(A) };
}

function nodesOf(value, type: string) {
  if (typeof value !== "object") return [];
  return [...(value.type === type ? [value] : []), ...Object.values(value).flatMap((child) => nodesOf(child, type))];
}

test("a table and formulas arrive as blocks, in reply and in their topic", async () => {
  const world = await World.start();
  const { question, messages } = await answer(world, `${TABLE}\n\n**So $x^2$**\n$$y = 1$$`, { extra: inTopic(30) });
  expect(messages).toMatchObject([{ thread: 30, replyTo: question.message_id }]);
  expect(messages[0].blocks).toMatchObject([
    {
      type: "table",
      cells: [
        [
          { text: "Name", is_header: true },
          { text: "Owes", align: "right" },
        ],
        [{ text: { type: "bold", text: "Teo" } }, { text: "$5" }],
      ],
    },
    {
      text: [
        { type: "bold", text: "So " },
        { type: "bold", text: { type: "mathematical_expression", expression: "x^2" } },
      ],
    },
    { type: "mathematical_expression", expression: "y = 1" },
    { type: "paragraph", text: "End." },
  ]);
});

test("they take the place of the preview, even if the edit has to be repeated", async () => {
  const world = await World.start();
  let failures = 1;
  world.telegram.intercept = (_, { rich_message }) => {
    if (rich_message && failures--) throw new Refusal(429, "Too Many Requests", { retry_after: 0.1 });
  };
  const { messages } = await answer(world, TABLE, { isStreamed: true });
  expect(messages).toMatchObject([{ blocks: [{ type: "table" }, { text: "End." }] }]);
  expect(world.telegram.sent).toHaveLength(1);
});

test.each([
  [404, "Not Found: method not found", false],
  [400, "Bad Request: message text is empty", true],
  [403, "Forbidden: not allowed here", false],
  [500, "Internal Server Error", false],
])("after %i %s, the answer arrives once, as text", async (code, description, isStreamed) => {
  const world = await World.start();
  world.telegram.intercept = (_, { rich_message }) => {
    if (rich_message) throw new Refusal(code, description);
  };
  await answer(world, TABLE, { isStreamed });
  expect(world.telegram.sent).toMatchObject([{ text: PLAIN, entities: [{ type: "pre" }] }]);
});

test.each([
  ["prices", "It is $5 and $10."],
  ["a table of 21 columns", `${"|a".repeat(21)}|\n${"|-".repeat(21)}|`],
  ["a table of 600 rows", `|a|b|\n|-|-|\n${"|1|2|\n".repeat(600)}`],
])("%s are never offered as blocks", async (_, text) => {
  const world = await World.start();
  expect((await answer(world, text)).messages).toHaveLength(1);
  expect(world.telegram.callsTo("sendRichMessage")).toEqual([]);
});

test("the model's words can fetch nothing, link only to the web, and leak no secret", async () => {
  const world = await World.start();
  const cells = ["![pic](https://example.com/a.png)", "[x](javascript:alert(1))", "<tg-button>Pay</tg-button>", TOKEN];
  const { messages } = await answer(
    world,
    `|a|\n|-|\n|${cells.join("|\n|")}|\n\n$k = ${TOKEN}$ https://example.com/@mei。`,
  );
  const [{ rich_message }] = world.telegram.callsTo("sendRichMessage");
  expect(rich_message).toEqual({ blocks: messages[0].blocks, skip_entity_detection: true });
  expect(nodesOf(rich_message, "url").map(({ url }) => url)).toEqual([
    "https://example.com/a.png",
    "https://example.com/@mei",
  ]);
  expect(messages[0].text).toContain("<tg-button>Pay</tg-button>");
  expect(JSON.stringify(rich_message)).not.toContain(TOKEN);
});

test("a secret that is spelt with escapes is not joined up in a cell", async () => {
  const world = await World.start();
  const { messages } = await answer(world, `|a|\n|-|\n|${TOKEN.replace(":", "&#58;")}|`);
  expect(JSON.stringify(messages)).not.toContain(TOKEN);
});

test("pointers work in a cell, and ten people are notified at most", async () => {
  const setup = vi.fn((_host) => ({}));
  const world = await World.start({}, [{ name: "extra", setup }]);
  const said = world.telegram.say(A, user(200), "I paid");
  const { history } = await setup.mock.calls[0][0].chat(A.id);
  const { id } = await until("the entry", () => history.byMessageId(said.message_id));
  const names = Array.from({ length: 12 }, (_, n) => `@member${n}`);
  const { messages } = await answer(
    world,
    `|a|b|c|\n|-|-|-|\n|[Yun](user:200)|[paid](msg:${id})|@in_cell|\n\n${names.join(" ")}`,
  );
  const { blocks } = messages.at(-1);
  expect(nodesOf(blocks, "text_mention")).toMatchObject([{ text: "Yun", user: { id: 200 } }]);
  expect(nodesOf(blocks, "url")).toMatchObject([
    { url: expect.stringMatching(`^https://t.me/c/.*/${said.message_id}$`) },
  ]);
  expect(nodesOf(blocks, "mention").map(({ text }) => text)).toEqual(names.slice(0, 9));
});
