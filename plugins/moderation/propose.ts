// The model's part. It can post a question in our words, and nothing else.
import { defineTool, entryId, postedEntry, type Tool, writtenId, z } from "skald-bot/plugin";
import { OPEN_PROPOSALS, openCase, PROPOSAL_MINUTES } from "./cases.ts";
import { buttonsFor } from "./decide.ts";
import { ACTIONS, type Action, canModerate, type Measure, obstacleTo, rightFor, standingOf } from "./standing.ts";
import { inWords, obstacles, words } from "./texts.ts";

const MOST_MINUTES = 365 * 24 * 60;

/** Models write 0 for a parameter that they do not use. */
function measureOf(action: Action, minutes = 0): Measure {
  if (!minutes || action === "delete" || action === "unmute") return { action };
  if (minutes < 0 || minutes > MOST_MINUTES)
    throw new Error(`minutes go from 1 to ${MOST_MINUTES}, a year. Leave them out for no time limit.`);
  return { action, minutes: Math.ceil(minutes) };
}

export const moderate: Tool = defineTool({
  name: "moderate",
  description: "An admin confirms. id: a message's",
  parameters: z.object({ action: z.enum(ACTIONS), id: entryId, minutes: z.coerce.number().optional() }),
  adminsOnly: true,
  offered: canModerate,
  async run({ action, id, minutes }, { chat }) {
    const proposed = measureOf(action, minutes);
    const { sender, messageId } = await postedEntry(chat, id);
    const standing = await standingOf(chat, sender);
    const obstacle = obstacleTo(proposed, standing, chat);
    if (obstacle) return `Nothing was proposed. Tell the admin: ${obstacles[obstacle][chat.locale]}`;
    const token = await openCase(chat, { entryId: id, memberId: sender.id, proposed });
    if (!token) throw new Error(`${OPEN_PROPOSALS} proposals are waiting. An admin must confirm or cancel some first.`);

    const say = words[chat.locale];
    const lines = [say.proposal(inWords(proposed, standing, chat.locale), rightFor(action))];
    if (action === "ban") lines.push(say.banTakesMessages);
    const buttons = buttonsFor(token, ["confirm", "cancel"], chat.locale);
    await chat.send({ text: lines.join("\n"), markdown: true, buttons }, { replyTo: messageId });
    return (
      `Not done yet. A button for message ${writtenId(id)} is in the chat, and an admin must press it within ` +
      `${PROPOSAL_MINUTES} minutes. Say only that.`
    );
  },
});
