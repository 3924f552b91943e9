import { join } from "node:path";
import { expect, test } from "vitest";
import { deferred, scratchDir, until } from "../../support/helpers.ts";
import { SECRET_KEY, skald } from "../../support/life.ts";
import { A, World } from "../../support/world.ts";
import { club, summarising, wordsIn, YUN } from "./club.ts";

const special = { 30: [YUN, "secretzz"] };
const holding = (rows, word) => rows.filter(({ points }) => points.includes(word));

test("/forgetme drops the summaries that drew on the member, and no others", async () => {
  const { world, chatter, catchup, rows } = await club();
  await chatter(100, { special });
  await catchup();
  const before = await rows();
  expect(holding(before, "secretzz")).toHaveLength(2);
  await world.forget(A, YUN);
  expect(await rows()).toHaveLength(before.length - 2);
  const { text, requests } = await catchup();
  expect(text + requests.map(({ prompt }) => prompt).join()).not.toContain("secretzz");
  expect(wordsIn(requests).length).toBeLessThan(24);
});

test.each([
  ["their stretch", (question) => question.includes("item30q")],
  ["a later stretch", (question) => question.includes("item70q")],
  ["the merge", (question) => question.includes("TOPIC id=")],
])("an erasure during the call for %s leaves nothing of the member, stored or said", async (_, isHeld) => {
  const { world, model, chatter, catchup, rows, chatOf } = await club();
  await chatter(100, { special });
  const [reached, erased] = [deferred(), deferred()];
  model.script = async (request) => {
    if (isHeld(request.question)) await Promise.all([reached.resolve(), erased.promise]);
    return summarising(request);
  };
  const answer = catchup();
  await reached.promise;
  await (await chatOf()).erase({ memberId: YUN.id });
  const sent = model.requests.length;
  erased.resolve();
  const { text, requests } = await answer;
  expect(text).toContain("The gist");
  expect(world.telegram.textsIn(A).join() + requests.slice(sent).map(({ prompt }) => prompt)).not.toContain("secretzz");
  expect(holding(await rows(), "secretzz")).toEqual([]);
  expect(wordsIn(requests).filter((word) => word === "item70q")).toHaveLength(1);
});

test("retention drops what drew on older talk, and erasing all drops all", async () => {
  const { chatter, catchup, rows, chatOf } = await club();
  const { messages } = await chatter(100, { special });
  await catchup();
  const before = messages[40].date * 1000;
  const younger = (await rows()).filter(({ first_date }) => first_date >= before);
  await (await chatOf()).erase({ before });
  expect(younger.length).toBeGreaterThan(1);
  expect(await rows()).toEqual(younger);
  await (await chatOf()).erase();
  expect(await rows()).toEqual([]);
});

test("an edit or an import has its stretch read again, and no other", async () => {
  const { telegram, chatter, catchup, rows, chatOf } = await club();
  const { messages } = await chatter(100, { special });
  await catchup();
  telegram.push({ edited_message: { ...messages[30], text: "mendedzz", edit_date: messages[30].date + 5 } });
  await until("the old words to go", async () => !holding(await rows(), "secretzz").length);
  const edited = await catchup();
  expect(edited.text).toMatch(/The gist mendedzz$/);

  const sender = { id: 5, name: "Old", kind: "user" };
  const date = messages[70].date * 1000 + 1;
  await (await chatOf()).history.import([{ threadId: 0, messageId: -9, role: "user", sender, text: "foundzz", date }]);
  const imported = await catchup();
  expect(imported.text).toContain("foundzz");
  for (const { requests } of [edited, imported]) expect(wordsIn(requests).length).toBeLessThan(24);
});

test("a backup takes the summaries along", async () => {
  const KEY = { SECRET_KEY };
  const [old, moved] = [await club(KEY), await club()];
  await old.chatter(40);
  const { text } = await old.catchup();
  const file = join(scratchDir(), "backup");
  await Promise.all([old.world.stop(), moved.world.stop()]);
  expect(await skald(old.world, "backup", file)).toMatchObject({ code: 0 });
  const empty = await World.create();
  Object.assign(moved.world, { dataDir: empty.dataDir, config: { ...moved.world.config, ...empty.config, ...KEY } });
  expect(await skald(moved.world, "restore", file)).toMatchObject({ code: 0 });
  moved.telegram.continueFrom(old.telegram);
  await moved.world.start();
  expect(await moved.catchup()).toMatchObject({ text, requests: [] });
});
