import { erase } from "../groups/erasure.ts";
import { accessTo } from "../groups/metering.ts";
import { chatModel } from "../groups/models.ts";
import { saveSecret } from "../groups/secrets.ts";
import { settingIn } from "../groups/settings.ts";
import { historyOf } from "../store/chat-history.ts";
import type { Place } from "./place.ts";
import type { Chat } from "./scope.ts";

const MAX_UPLOAD_BYTES = 50 * 2 ** 20;

/** The name under which a chat keeps one of a plugin's secrets. */
export function pluginSecretName(owner: string, name: string): string {
  return `${owner}/${name}`;
}

/** A place as one plugin sees it. One is made for every message and plugin, so its parts are made on demand. */
export function chatHandle(place: Place, owner: string, turnId?: number): Chat {
  const { runtime, record, threadId } = place;
  const { store, outbox, channel, clock } = runtime;
  const { id, address, kind, title } = record;
  return {
    id,
    address,
    kind,
    title,
    threadId,
    locale: place.locale,
    timezone: place.timezone,
    sponsored: place.sponsored,
    storage: store.storage(id, owner),
    get timers() {
      return store.timers.of(place, owner, (at) => clock.wakeBy(at));
    },
    get history() {
      return historyOf(store.history, place, (text) => place.redact(text));
    },
    get model() {
      return chatModel(place);
    },
    index: (name) => store.index(name, id),
    setting: (setting) => settingIn(record, setting),
    changeSetting: ({ key }, value) => store.chats.changeEntry(id, "values", key, value),
    secret: (name) => place.secrets.get(pluginSecretName(owner, name))?.apiKey,
    setSecret: (name, apiKey) =>
      saveSecret(runtime, id, pluginSecretName(owner, name), apiKey === undefined ? undefined : { apiKey }),
    has: (service) => accessTo(place, service) !== undefined,
    exclusively: (signal, work) => store.locks.hold(`${owner} ${id}`, signal, () => work()),
    erase: (erasure = {}) => erase(place, erasure),
    send: (reply) => place.send(reply, { turnId }),
    async sendFile(name, bytes) {
      if (!bytes.length || bytes.length > MAX_UPLOAD_BYTES)
        throw new Error(`${name} is empty or over Telegram's 50 MB.`);
      await outbox.post(place, [{ type: "file", name: place.redact(name), bytes }], { turnId });
    },
    react: (messageId, emoji) => outbox.post(place, [{ type: "reaction", messageId, emoji }]),
    download: (attachment, signal) => channel.download(attachment, signal),
  };
}
