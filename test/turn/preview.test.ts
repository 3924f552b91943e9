import { expect, test } from "vitest";
import { serve, until } from "../support/helpers.ts";
import { direct, inTopic, MEMBER, OPERATOR, Refusal } from "../support/telegram.ts";
import { A, MODEL_KEY, World } from "../support/world.ts";

const OFFICE = direct(OPERATOR);

/** Asks a question of a model whose stream the test writes by hand, so that nothing depends on speed. */
async function dictation(chat = A, from = MEMBER) {
  const streams = [];
  const origin = await serve((_, response) =>
    streams.push(response.writeHead(200, { "content-type": "text/event-stream" })),
  );
  const world = await World.start({ LLM_API_BASE: `${origin}/v1` });
  const question = world.telegram.mention(chat, from, "tell a story");

  async function emit(choice) {
    const stream = await until("a request", () => streams.find(({ writableEnded }) => !writableEnded));
    stream.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`);
    if (choice.finish_reason) stream.end("data: [DONE]\n\n");
  }
  const call = { index: 0, id: "call_1", type: "function", function: { name: "get_current_time", arguments: "{}" } };
  return {
    world,
    question,
    write: (content: string) => emit({ delta: { content } }),
    end: (content: string) => emit({ delta: { content }, finish_reason: "stop" }),
    callTool: () => emit({ delta: { tool_calls: [call] }, finish_reason: "tool_calls" }),
  };
}

test("a quick answer is typing and one message, without the plan that came before it", async () => {
  const world = await World.start();
  const typing = until("typing", () => world.telegram.callsTo("sendChatAction")[0]);
  world.model.script = async ({ results }) => {
    await typing;
    return results.length ? { text: "Noon." } : { text: "need to check first", calls: [["get_current_time", {}]] };
  };
  world.telegram.mention(A, MEMBER, "time?", inTopic(30));
  await world.sees(A, "Noon.");

  expect(world.telegram.textsIn(A)).toEqual(["Noon."]);
  expect(await typing).toEqual({ chat_id: A.id, message_thread_id: 30, action: "typing" });
});

test("a slow answer grows in one message, and spills into a second when it ends", async () => {
  const { world, question, write, end } = await dictation();
  await write("Once");
  const preview = await world.sees(A, "Once");
  await write(" upon a time");
  await world.sees(A, "Once upon a time");
  const rest = `${"啊".repeat(6500)}完`;
  await end(rest);
  await world.sees(A, "完");

  expect(preview.replyTo).toBe(question.message_id);
  expect(world.telegram.in(A)[0]).toBe(preview);
  expect(world.telegram.textsIn(A).join("").replaceAll(" ", "")).toBe(`Onceuponatime${rest}`);
});

test("a plan that was shown gives way to the status, and then to the answer", async () => {
  const { world, write, callTool, end } = await dictation();
  await write("need to check first");
  await world.sees(A, "need to check first");
  await callTool();
  await world.sees(A, "Working on it");
  await end("Noon.");
  await world.sees(A, "Noon.");
  expect(world.telegram.textsIn(A)).toEqual(["Noon."]);
});

test("a preview never shows the start of a secret", async () => {
  const { world, write, end } = await dictation();
  await write(`The key is ${MODEL_KEY.slice(0, -1)}`);
  expect((await world.sees(A, "The key")).text).toBe("The key is");
  await end(`${MODEL_KEY.slice(-1)}.`);
  await world.sees(A, "The key is [redacted].");
});

test("after a flood wait on an edit, stale edits are dropped and one whole answer remains", async () => {
  const { world, write, end } = await dictation();
  const edits = () => world.telegram.callsTo("editMessageText").map(({ text }) => text);
  world.telegram.intercept = (method) => {
    if (method === "editMessageText" && edits().length === 1)
      throw new Refusal(429, "Too Many Requests", { retry_after: 1 });
  };
  await write("One");
  await world.sees(A, "One");
  await write(" two");
  await until("the refused edit", () => edits().length);
  await end(" three");
  await world.sees(A, "three");

  expect(edits()).toEqual(["One two", "One two three"]);
  expect(world.telegram.textsIn(A)).toEqual(["One two three"]);
});

test("an answer whose preview was deleted is sent anew", async () => {
  const { world, write, end } = await dictation();
  await write("One");
  (await world.sees(A, "One")).deleted = true;
  await end(" two");
  await world.sees(A, "One two");
  expect(world.telegram.sent).toHaveLength(2);
});

test("in private a slow answer is a draft, followed by a real message", async () => {
  const { world, write, end } = await dictation(OFFICE, OPERATOR);
  await write("Once");
  const draft = await until("a draft", () => world.telegram.callsTo("sendMessageDraft")[0]);
  expect(draft).toMatchObject({ chat_id: OFFICE.id, text: "Once" });
  expect(draft.draft_id).toBeGreaterThan(0);
  expect(world.telegram.sent).toEqual([]);
  await end(" more");
  await world.sees(OFFICE, "Once more");
});

test("the stop button of a draft ends the turn", async () => {
  const { world, write } = await dictation(OFFICE, OPERATOR);
  await write("Once");
  const { draft_id } = await until("a draft", () => world.telegram.callsTo("sendMessageDraft")[0]);
  world.telegram.push({ stopped_message_generation: { chat: OFFICE, draft_id } });
  await world.send(OFFICE, OPERATOR, "/help");
  expect(world.telegram.sent).toHaveLength(1);
});
