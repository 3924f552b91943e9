import { defineTool, z } from "skald-bot/plugin";
import { expect, test } from "vitest";
import { until } from "../support/helpers.ts";
import { withParts } from "../support/memory-channel.ts";
import { ADMIN, BOT, MEMBER, Refusal, user } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

const sendsFile = withParts({
  tools: [
    defineTool({
      name: "report",
      description: "Sends a report.",
      parameters: z.object({}),
      async run(_, turn) {
        await turn.chat.sendFile("report.txt", Buffer.from("figures"));
        return "Sent.";
      },
    }),
  ],
});

test("the model and the chat are told of a file that is refused", async () => {
  const world = await World.start({}, sendsFile);
  world.telegram.intercept = (method) => {
    if (method === "sendDocument")
      throw new Refusal(400, "Bad Request: not enough rights to send documents to the chat");
  };
  expect(await world.call(A, "report", {})).toMatch(/^Error: .*not enough rights/);
  await world.sees(A, "report.txt could not be sent");
});

test("later messages pass a file that keeps failing, and it arrives when it can", async () => {
  const world = await World.start({}, sendsFile);
  world.telegram.intercept = (method) => {
    if (method === "sendDocument") throw new Refusal(500, "Internal Server Error");
  };
  await world.call(A, "report", {}, { seconds: 30 });
  await world.sees(A, "report.txt has not gone through yet");
  world.telegram.intercept = () => {};
  await until("the file", () => world.telegram.in(A).some(({ kind }) => kind === "document"), 30);
});

test("a muted bot pays for no answer, keeps the talk, and answers once it may write", async () => {
  const world = await World.start();
  const { telegram } = world;
  const restrict = (can_send_messages: boolean) => {
    const member = { status: "restricted", user: BOT, is_member: true, until_date: 0, can_send_messages };
    const before = { ...member, can_send_messages: !can_send_messages };
    telegram.members.set(BOT.id, member);
    telegram.push({
      my_chat_member: { chat: A, from: ADMIN, date: 1, old_chat_member: before, new_chat_member: member },
    });
  };
  restrict(false);
  telegram.mention(A, MEMBER, "said while muted");
  await until("the bot to ask whether it may write", () => telegram.callsTo("getChatMember").length);
  restrict(true);
  expect((await world.turn(A)).prompt).toContain("said while muted");
  expect(world.model.requests).toHaveLength(1);
});

test("every part of an answer under a channel's post stays in its comments", async () => {
  const world = await World.start();
  const post = { message_id: 5, date: 1, chat: A, from: user(777000, "Telegram"), text: "News" };
  world.model.script = () => ({ text: `${"word ".repeat(1500)}The end.` });
  const reply_to_message = { ...post, is_automatic_forward: true };
  world.telegram.mention(A, MEMBER, "explain", { message_thread_id: 5, reply_to_message });
  await world.sees(A, "The end.");
  expect(world.telegram.in(A).length).toBeGreaterThan(1);
  expect(world.telegram.in(A).filter(({ replyTo }) => !replyTo)).toEqual([]);
});

test("a lookup that is told to wait is not made again in that time, and denies nobody for good", async () => {
  const world = await World.start();
  world.telegram.intercept = (method) => {
    if (method === "getChatMember" && world.telegram.callsTo(method).length === 1)
      throw new Refusal(429, "Too Many Requests: retry after 1", { retry_after: 1 });
  };
  expect((await world.send(A, ADMIN, "/gadmin")).buttons).not.toEqual([]);
  const [first, second] = world.telegram.calls.filter(({ method }) => method === "getChatMember");
  expect(second.at - first.at).toBeGreaterThan(950);
});
