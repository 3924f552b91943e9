// Everything that is sealed under the master key. A new kind needs its binding here, and so does not compile
// without a way to rotate it.

import type { RichText } from "../lib/text/rich-text.ts";
import { plainText } from "../lib/text/rich-text.ts";
import type { Store } from "./index.ts";

export const OPEN_QUESTION_OWNER = "skald.asking";
/** In `meta`: the secrets among the settings that were saved in the console. */
export const STORED_SECRETS = "console_secrets";

/** A sealed value opens only where its binding says that it belongs. */
export const BINDINGS = {
  secret: (chatId: number, name: string): string => `secret:${chatId}:${name}`,
  openQuestion: (chatId: number): string => `asking:${chatId}`,
  event: (chatId: number): string => `inbox:${chatId}`,
  guestAnswer: (): string => "guest",
  storedConfig: (): string => "config",
  transcript: (): string => "transcript",
  channelState: (channel: string, key: string): string => `channel:${channel}:${key}`,
};

/** Gives a sealed value under another key. */
export type Reseal = (sealed: string, binding: string) => string;

export interface SealedValue {
  kind: keyof typeof BINDINGS;
  reseal(swap: Reseal): Promise<unknown>;
  discard(): Promise<unknown>;
}

export function isSealed(payload: string): boolean {
  return !payload.startsWith("{");
}

const FINDERS: Record<SealedValue["kind"], (store: Store) => AsyncIterable<Omit<SealedValue, "kind">>> = {
  async *secret({ chats }) {
    for (const { id, settings } of await chats.all()) {
      for (const [name, sealed] of Object.entries(settings.secrets ?? {})) {
        yield {
          reseal: (swap) => chats.changeEntry(id, "secrets", name, swap(sealed, BINDINGS.secret(id, name))),
          discard: () => chats.changeEntry(id, "secrets", name, undefined),
        };
      }
    }
  },
  async *openQuestion(store) {
    for (const { id } of await store.chats.all()) {
      const storage = store.storage(id, OPEN_QUESTION_OWNER);
      for (const [key, sealed] of await storage.list<string>()) {
        yield {
          reseal: (swap) => storage.set(key, swap(sealed, BINDINGS.openQuestion(id))),
          discard: () => storage.delete(key),
        };
      }
    }
  },
  async *event({ inbox, timers }) {
    for (const { id, chat_id, payload, progress } of await inbox.unfinished()) {
      if (!isSealed(payload)) continue;
      const binding = BINDINGS.event(chat_id);
      yield {
        reseal: (swap) =>
          inbox.update(id, { payload: swap(payload, binding), progress: progress && swap(progress, binding) }),
        discard: () => Promise.all([timers.pause(id), inbox.finish(id)]),
      };
    }
  },
  async *storedConfig({ meta }) {
    const sealed = await meta.get(STORED_SECRETS);
    if (!sealed) return;
    yield {
      reseal: (swap) => meta.set(STORED_SECRETS, swap(sealed, BINDINGS.storedConfig())),
      discard: () => meta.delete(STORED_SECRETS),
    };
  },
  async *transcript({ db }) {
    for (const { id, body } of await db.selectFrom("skald_transcript").select(["id", "body"]).execute()) {
      yield {
        reseal: (swap) =>
          db
            .updateTable("skald_transcript")
            .set({ body: swap(body, BINDINGS.transcript()) })
            .where("id", "=", id)
            .execute(),
        discard: () => db.deleteFrom("skald_transcript").where("id", "=", id).execute(),
      };
    }
  },
  async *channelState({ db }) {
    for (const { value, ...key } of await db.selectFrom("skald_channel_state").selectAll().execute()) {
      yield {
        reseal: (swap) =>
          db
            .updateTable("skald_channel_state")
            .set({ value: swap(value, BINDINGS.channelState(key.channel, key.key)) })
            .where((where) => where.and(key))
            .execute(),
        discard: () =>
          db
            .deleteFrom("skald_channel_state")
            .where((where) => where.and(key))
            .execute(),
      };
    }
  },
  async *guestAnswer({ outbox }) {
    for (const { id, delivery } of await outbox.guestAnswers()) {
      const resealed = (swap: Reseal): RichText => plainText(swap(delivery.content.text, BINDINGS.guestAnswer()));
      yield {
        reseal: (swap) => outbox.replace(id, { ...delivery, content: resealed(swap) }),
        discard: () => outbox.finish(id),
      };
    }
  },
};

export async function* sealedValues(store: Store): AsyncGenerator<SealedValue> {
  for (const kind of Object.keys(FINDERS) as SealedValue["kind"][]) {
    for await (const value of FINDERS[kind](store)) yield { kind, ...value };
  }
}
