import { type Chat, defineTool, entryId, type Poll, type Tool, type Turn, writtenId, z } from "skald-bot/plugin";
import { nameAsData } from "./members.ts";
import { noteStarter, startersIn } from "./starters.ts";

const NAMES_PER_OPTION = 20;
const LISTED = 5;

const offered = (chat: Chat): boolean => chat.kind === "group" && chat.can("poll");

function heading({ id, question, closed, anonymous, multiple, voters }: Poll): string {
  const traits = [closed ? "closed" : "open", anonymous && "anonymous", multiple && "several choices each"];
  return `Poll ${writtenId(id)} ${JSON.stringify(question)} (${traits.filter(Boolean).join(", ")}). Voters: ${voters}`;
}

function report(poll: Poll): string {
  const lines = poll.options.map((option, index) => {
    const count = poll.counts[index] ?? 0;
    const names = (poll.chosenBy[index] ?? []).slice(0, NAMES_PER_OPTION).map(({ name }) => nameAsData(name));
    const who = names.length ? ` (${names.join(", ")}${count > names.length ? " and others" : ""})` : "";
    return `${JSON.stringify(option)}: ${count}${who}`;
  });
  return [heading(poll), ...lines].join("\n");
}

/** A task knows only its prompt, which may name a poll by its subject alone. */
async function latestPolls(chat: Chat): Promise<string> {
  const latest = (await startersIn(chat)).slice(-LISTED).reverse();
  const polls = await Promise.all(latest.map(({ pollId }) => chat.polls.get(pollId)));
  const lines = polls.flatMap((poll) => (poll ? heading(poll) : []));
  return lines.length ? `Call again with one of its latest:\n${lines.join("\n")}` : "";
}

async function mayClose({ chat, speaker }: Turn, id: number): Promise<boolean> {
  const starter = (await startersIn(chat)).find(({ pollId }) => pollId === id);
  return starter?.memberId === speaker.id || speaker.isAdmin();
}

export const createPoll: Tool = defineTool({
  name: "create_poll",
  description: "Post a poll",
  parameters: z.object({
    question: z.string(),
    options: z.array(z.coerce.string()),
    anonymous: z.boolean().optional(),
    multiple: z.boolean().optional(),
  }),
  offered,
  async run(draft, { chat, speaker }) {
    const { id, messageId } = await chat.polls.send(draft);
    await noteStarter(chat, id, speaker.id);
    return (
      `Poll ${writtenId(id)} ${messageId ? "is in the chat" : "will be posted shortly"}; do not repeat it. ` +
      `If asked to close it later, schedule a task that says: read_poll ${writtenId(id)} with close, and report the result.`
    );
  },
});

export const readPoll: Tool = defineTool({
  name: "read_poll",
  description: "Count votes",
  parameters: z.object({ id: entryId.optional(), close: z.boolean().optional() }),
  offered,
  async run({ id = 0, close }, turn) {
    const { chat } = turn;
    const poll = await chat.polls.get(id);
    if (!poll)
      return `No such poll. The bot can count only those that it started in this chat. ${await latestPolls(chat)}`.trim();
    if (!close || poll.closed) return report(poll);
    if (!(await mayClose(turn, id)))
      return `Not closed: only whoever started the poll, or an admin, may close it.\n${report(poll)}`;
    const final = (await chat.polls.close(id)) ?? poll;
    return final.closed ? report(final) : `It will be closed shortly. So far:\n${report(final)}`;
  },
});
