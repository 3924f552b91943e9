// Reacting to a message, and pinning it.
import {
  defineGesture,
  defineTool,
  describeError,
  entryId,
  postedEntry,
  type Tool,
  type Turn,
  writtenId,
  z,
} from "skald-bot/plugin";

/** The longest emoji, a family or a flag, has 15 units. */
const EMOJI_CHARS = 40;
const QUEUED = "It is in line, and will be done shortly. Do not call again.";

export const react: Tool = defineGesture({
  name: "react",
  description: "To a message",
  parameters: z.object({ id: entryId.optional(), emoji: z.string().trim() }),
  harmless: true,
  offered: (chat) => chat.can("react"),
  async run({ id, emoji }, turn) {
    const { chat } = turn;
    if (!emoji || emoji.length > EMOJI_CHARS) throw new Error("give one emoji.");
    const { messageId } = id === undefined ? turn : await postedEntry(chat, id);
    if (!messageId) throw new Error("give the id= of a message.");
    const isDone = await chat.act({ type: "react", messageId, emoji }).catch((error: unknown) => {
      throw new Error(
        `${emoji} was refused (${describeError(error)}). A chat allows only some emoji: try 👍 or ❤ once.`,
      );
    });
    return isDone ? `Reacted${id ? ` to ${writtenId(id)}` : ""}.` : QUEUED;
  },
});

async function requirePinRights({ chat, speaker }: Turn): Promise<void> {
  if (chat.kind !== "group" || !chat.can("members")) return;
  const [asker, bot] = await Promise.all([chat.members.rightsOf(speaker.id), chat.members.rightsOf(chat.bot.id)]);
  // An anonymous admin's rights cannot be known. They may change every setting, and a pin is easily undone.
  if (speaker.kind !== "anonymous_admin") {
    if (!asker) throw new Error("the platform does not say what this admin may do. They can ask again later.");
    if (!asker.rights.includes("pin"))
      throw new Error("this admin lacks the right to pin messages. Another may have it.");
  }
  if (bot && !bot.rights.includes("pin"))
    throw new Error("the bot lacks a right. Tell the admin to make it an admin who may pin messages.");
}

export const pinMessage: Tool = defineTool({
  name: "pin_message",
  description: "Pin or unpin",
  deferrable: true,
  parameters: z.object({ id: entryId, unpin: z.boolean().optional() }),
  adminsOnly: true,
  offered: (chat) => chat.can("pin"),
  async run({ id, unpin }, turn) {
    const { messageId } = await postedEntry(turn.chat, id);
    await requirePinRights(turn);
    const isDone = await turn.chat.act({ type: unpin ? "unpin" : "pin", messageId });
    const done = `${unpin ? "Unpinned" : "Pinned"} message ${writtenId(id)}`;
    await turn.audit({ en: done, "zh-CN": `${unpin ? "取消置顶" : "置顶"}了消息 ${writtenId(id)}` });
    return isDone ? `${done}.` : QUEUED;
  },
});
