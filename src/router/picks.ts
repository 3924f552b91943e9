// On a channel without buttons, `/pick 3` or a reply of `3` is a press like any other.
import type { ButtonPress, Message } from "../api/events.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { OpenQuestions } from "../chats/open-questions.ts";
import { isOpenAt } from "../chats/open-questions.ts";
import type { Catalog } from "../host/registry.ts";
import type { Store } from "../store/index.ts";
import type { StoredScreen } from "../store/screens.ts";

/** With a 0 in front it is a value, and no button's number. */
function numberIn(text: string): number | undefined {
  const digits = text.normalize("NFKC").trim();
  return /^[1-9]\d{0,2}$/.test(digits) ? Number(digits) : undefined;
}

function pressOf({ id, sender }: Message, screen: StoredScreen | undefined, number = 0): ButtonPress {
  return { id: "", sender, messageId: screen?.id ?? 0, data: screen?.buttons[number - 1] ?? "", typedIn: id };
}

export async function readPick(
  { store, openQuestions, catalog }: { store: Store; openQuestions: OpenQuestions; catalog: Catalog },
  conversation: Conversation,
  message: Message,
): Promise<ButtonPress | undefined> {
  const { command, replyTo, sender } = message;
  const { oneToOne, profile } = conversation;
  if (sender.kind === "bot" || message.forwardedFrom !== undefined) return undefined;
  const repliedTo = replyTo?.fromMe ? replyTo.id : undefined;
  if (command?.name === "pick" && command.addressee !== "another_bot" && !catalog.commands.has("pick")) {
    const screen = await store.screens.find(conversation, repliedTo);
    return screen || conversation.allowed ? pressOf(message, screen, numberIn(command.args)) : undefined;
  }

  const number = numberIn(message.text);
  const screen = number && (repliedTo || oneToOne) ? await store.screens.find(conversation, repliedTo) : undefined;
  if (number && screen && number <= screen.buttons.length && (repliedTo || screen.awaited)) {
    // A number that a screen asks for is its answer. The terminal, which has no /pick in its menus, takes `01` for that.
    const question = profile.solo ? undefined : await openQuestions.load(store, conversation);
    if (!(isOpenAt(question, Date.now()) && question?.messageId === screen.id)) return pressOf(message, screen, number);
  }
  if (oneToOne) await store.screens.stopAwaiting(conversation);
  return undefined;
}
