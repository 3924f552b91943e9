// A person on matrix-js-sdk, which Element is built on, with its own encryption.
import { createClient } from "matrix-js-sdk";
import { logger } from "matrix-js-sdk/lib/logger.js";
import { onTestFinished, vi } from "vitest";
import { eventually } from "./matrix.ts";

const silent = { trace() {}, debug() {}, info() {}, warn() {}, error() {}, log() {}, getChild: () => silent };

/** `intercept` may answer a call in the homeserver's place. */
export async function clientOf(person, intercept = (_url: string, _init): Response | undefined => undefined) {
  // Its encryption writes to the console, whatever the logger.
  for (const level of ["debug", "info", "warn", "error"]) {
    const quiet = vi.spyOn(console, level).mockImplementation(() => {});
    onTestFinished(() => quiet.mockRestore());
  }
  logger.setLevel("silent");
  const client = createClient({
    baseUrl: person.url,
    userId: person.id,
    deviceId: person.device,
    accessToken: person.token,
    logger: silent,
    fetchFn: async (url, init) => intercept(String(url), init) ?? fetch(url, init),
  });
  await client.initRustCrypto({ useIndexedDB: false });
  onTestFinished(() => client.stopClient());
  await client.startClient();
  await eventually("the client's keys", async () => (await devicesOf(person, person)).includes(person.device));

  /** Someone's events that this client could decrypt. */
  async function readFrom(room: string, sender) {
    const events = client.getRoom(room)?.getLiveTimeline().getEvents() ?? [];
    await Promise.all(events.map((event) => client.decryptEventIfNeeded(event)));
    return events.filter(
      (event) => event.getSender() === sender.id && event.isEncrypted() && !event.isDecryptionFailure(),
    );
  }

  return {
    client,
    readFrom,
    /** Waits until it knows that the room is encrypted, and who is there. */
    knows: (room: string, member) =>
      eventually("the room", async () => {
        const isThere = ["join", "invite"].includes(client.getRoom(room)?.getMember(member.id)?.membership);
        return isThere && (await client.getCrypto().isEncryptionEnabledInRoom(room));
      }),
    say: async (room: string, body: string, more = {}) =>
      (await client.sendMessage(room, { msgtype: "m.text", body, ...more })).event_id,
    reads: (room: string, sender, text: string) =>
      eventually(`"${text}", decrypted`, async () =>
        (await readFrom(room, sender)).find((event) => JSON.stringify(event.getContent()).includes(text)),
      ),
  };
}

/** The devices that have published keys. */
export async function devicesOf(asker, { id }) {
  return Object.keys((await asker.call("POST", "/keys/query", { device_keys: { [id]: [] } })).device_keys[id] ?? {});
}
