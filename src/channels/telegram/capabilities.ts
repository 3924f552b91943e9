import type { ReactionTypeEmoji } from "grammy/types";
import type { Capabilities } from "../../api/channel.ts";
import { LOCALES } from "../../lib/text/locale.ts";
import { SECOND } from "../../lib/time.ts";
import { blockMessages } from "./blocks.ts";
import type { TelegramClient } from "./client.ts";
import { addressed, aimedAt, answerGuest, delivering, editText, entitiesOf } from "./delivery.ts";
import { groupCapabilities } from "./group.ts";
import { mayWrite } from "./members.ts";
import type { Me } from "./mentions.ts";
import { stickers } from "./stickers.ts";

const TYPING_CALLS_A_SECOND = 16;

async function publishMenu(
  client: TelegramClient,
  ...[entries, audience]: Parameters<Capabilities["menu"]>
): Promise<void> {
  const scopes = [
    { scope: { type: "default" }, sees: ["anyone"] } as const,
    { scope: { type: "all_chat_administrators" }, sees: ["anyone", "admin"] } as const,
    ...audience.operators.map(
      (id) => ({ scope: { type: "chat", chat_id: Number(id) }, sees: ["anyone", "admin", "operator"] }) as const,
    ),
  ];
  for (const { scope, sees } of scopes) {
    const visible = entries.filter((entry) => sees.some((access) => access === entry.access));
    for (const locale of LOCALES.filter((locale) => locale === audience.locale || locale === "zh-CN")) {
      const commands = visible.map(({ name, description }) => ({ command: name, description: description[locale] }));
      const language_code = locale === audience.locale ? undefined : "zh";
      await client
        .call((api, signal) => api.setMyCommands({ commands, scope, language_code }, signal))
        .catch((error: unknown) => {
          // An operator who has not written to the bot yet has no chat to put a menu in.
          if (scope.type !== "chat") throw new Error(client.explain(error));
        });
    }
  }
}

export function telegramCapabilities(
  client: TelegramClient,
  me: () => Me,
): Omit<Capabilities, "deleteOnlyOwnInPrivate" | "routes" | "activity" | "forms"> {
  const call = async (request: Parameters<TelegramClient["call"]>[0]): Promise<void> =>
    void (await delivering(client, client.call(request)));
  let [typing, typingNow] = [{ second: 0, calls: 0 }, 0];
  return {
    ...groupCapabilities(client),
    edit: (to, id, content, options) => delivering(client, editText(client, aimedAt(to, id), content, options)),
    blocks: blockMessages(client),
    sticker: stickers(client),
    voice: { formats: ["opus", "mp3"] },
    buttons: {
      answer: (callback_query_id, text) =>
        call((api, signal) => api.answerCallbackQuery({ callback_query_id, text }, signal)),
    },
    react(to, id, emoji) {
      // Telegram lists its reactions without the variation selector and skin tones that keyboards add.
      const reaction = [
        { type: "emoji", emoji: emoji.replace(/\ufe0f|\p{Emoji_Modifier}/gu, "") } as ReactionTypeEmoji,
      ];
      return call((api, signal) => api.setMessageReaction({ ...aimedAt(to, id), reaction }, signal));
    },
    delete: (to, id) => call((api, signal) => api.deleteMessage(aimedAt(to, id), signal)),
    async typing(to) {
      const second = Math.floor(performance.now() / SECOND);
      typing = { second, calls: typing.second === second ? typing.calls + 1 : 1 };
      // In a rush, answers need the sockets and Telegram's rate more.
      if (typing.calls > TYPING_CALLS_A_SECOND || typingNow >= TYPING_CALLS_A_SECOND) return;
      typingNow++;
      await call((api, signal) => api.sendChatAction({ ...addressed(to), action: "typing" }, signal)).finally(
        () => typingNow--,
      );
    },
    draft: (to, draft_id, content) =>
      call((api, signal) =>
        api.sendMessageDraft(
          { ...addressed(to), text: content.text, entities: entitiesOf(content), draft_id, can_stop: true },
          signal,
        ),
      ),
    mayWrite: ({ chat }) => mayWrite(client, Number(chat), me().id),
    menu: (entries, audience) => publishMenu(client, entries, audience),
    guests: (queryId, content, inlineId) => delivering(client, answerGuest(client, queryId, content, inlineId)),
    privateLink: (payload) => `https://t.me/${me().usernames[0]}?start=${payload}`,
  };
}
