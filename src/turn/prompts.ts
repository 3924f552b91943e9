import { currentMessage, systemPrompt } from "../agent/prompt.ts";
import type { Prompt } from "../agent/requests.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Job } from "../inbox/job.ts";
import type { Store } from "../store/index.ts";
import { loadPictures } from "./pictures.ts";
import type { TurnPlugins } from "./plugins.ts";
import { isAwaited, type Question } from "./question.ts";
import { loadWindow, NO_WINDOW, type Window } from "./window.ts";

interface Prompts extends Prompt {
  /** The same without what plugins add, if they add anything. */
  plain: Prompt | undefined;
  window: Window;
}

/** All that the model is told in a turn. */
export async function loadPrompts(
  { store, gateway }: { store: Store; gateway: Gateway },
  job: Job,
  question: Question,
  plugins: TurnPlugins,
  room: { withTools: boolean; maxTokens: number },
): Promise<Prompts> {
  const { conversation, signal } = job;
  const { config, record, locale, timezone } = conversation;
  const isGuest = question.kind === "guest";
  // The window comes first, since recall leaves out what is in it.
  const window = isGuest ? NO_WINDOW : await loadWindow(store, conversation, question.entries ?? [], room);
  const attachments = [...question.attachments, ...(question.recentAttachments ?? [])];
  const [instructions, context, { pictures, notes }] = await Promise.all([
    plugins.gather("instructions"),
    plugins.gather("context"),
    loadPictures(gateway.port(conversation.channel).channel, attachments, signal),
  ]);
  const { id, username } = question.sender;
  const asker =
    question.kind === "asked" && username && window.named.get(id) !== username ? [`Asker: @${username}`] : [];
  const promptWith = (instructions: string[], context: string[]): Prompt => ({
    system: systemPrompt({
      bot: conversation.profile.bot,
      inGroup: conversation.kind !== "private",
      title: isGuest ? undefined : record.title,
      locale,
      character: conversation.character,
      instructions: isGuest ? [`Use at most ${config.GUEST_MODE_MAX_REPLY_CHARS} characters.`] : instructions,
    }),
    question: currentMessage({
      framed: question.framed,
      context: [...context, ...notes, ...asker, ...(question.remarks ?? [])],
      pictures,
      timezone,
      askedAt: isAwaited(question) ? job.sentAt : undefined,
    }),
  });
  const plain = instructions.length || context.length ? promptWith([], []) : undefined;
  return { ...promptWith(instructions, context), plain, window };
}
