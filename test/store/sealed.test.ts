import { expect, onTestFinished, test } from "vitest";
import { holdsSecrets, replaceMasterKey } from "../../src/admin/rotation.ts";
import { MasterKey } from "../../src/lib/master-key.ts";
import { plainText } from "../../src/lib/text/rich-text.ts";
import { Store } from "../../src/store/index.ts";
import { BINDINGS, OPEN_QUESTION_OWNER, STORED_SECRETS, sealedValues } from "../../src/store/sealed.ts";
import { openSqlite } from "../../src/store/sqlite.ts";
import { scratchDir } from "../support/helpers.ts";

const [current, next] = [new MasterKey("the first master key"), new MasterKey("the second master key")];

async function storeWithEveryKind() {
  const store = await Store.open(openSqlite(scratchDir()));
  onTestFinished(() => store.close());
  const { id } = await store.chats.at(-2, "telegram");
  await store.chats.changeEntry(id, "secrets", "model", current.seal("secret", BINDINGS.secret(id, "model")));
  await store.storage(id, OPEN_QUESTION_OWNER).set("open", current.seal("openQuestion", BINDINGS.openQuestion(id)));
  const payload = current.seal("event", BINDINGS.event(id));
  await store.inbox.add([{ key: "k", chat_id: id, thread_id: 0, lane: 0, payload, created_at: 1 }]);
  const content = plainText(current.seal("guestAnswer", BINDINGS.guestAnswer()));
  await store.outbox.add({ chatId: id, threadId: 0 }, [{ type: "guest", queryId: "q", content }]);
  await store.meta.set(STORED_SECRETS, current.seal("storedConfig", BINDINGS.storedConfig()));
  const body = current.seal("transcript", BINDINGS.transcript());
  await store.db.insertInto("skald_transcript").values({ key: "k", is_file: 0, body, created_at: 1 }).execute();
  const value = current.seal("channelState", BINDINGS.channelState("matrix", "device"));
  await store.db.insertInto("skald_channel_state").values({ channel: "matrix", key: "device", value }).execute();
  return store;
}

async function openAll(store, key) {
  const opened = [];
  for await (const value of sealedValues(store))
    await value.reseal((sealed, binding) => opened.push(key.open(sealed, binding)) && sealed);
  return opened;
}

test("a rotation takes along every kind of sealed value", async () => {
  const store = await storeWithEveryKind();
  await replaceMasterKey(store, { current, next });
  expect((await openAll(store, next)).sort()).toEqual(Object.keys(BINDINGS).sort());
});

test("with the key lost, every kind is discarded", async () => {
  const store = await storeWithEveryKind();
  await replaceMasterKey(store, { next });
  expect([
    await holdsSecrets(store),
    await store.inbox.depth(),
    await store.outbox.depth(),
    await openAll(store, next),
  ]).toEqual([false, 0, 0, []]);
});
