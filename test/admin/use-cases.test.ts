import { expect, test } from "vitest";
import { AT_SERVER } from "../../src/admin/gate.ts";
import { withApp } from "../../src/app/index.ts";
import { open } from "../support/admin.ts";
import { ADMIN, MEMBER, OPERATOR } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

const actor = ({ id, first_name: name }) => ({ id, name, kind: "user" });
const { signal } = new AbortController();

/** Each changes one thing in group A, for one who may. */
const CHANGES = {
  setSetting: [ADMIN, (admin, by) => admin.settings.setSetting(by, A.id, { key: "persona", value: "A ferryman" })],
  resetConversation: [ADMIN, (admin, by) => admin.settings.resetConversation(by, A.id, 0)],
  setToolRule: [ADMIN, (admin, by) => admin.tools.setToolRule(by, A.id, { tool: "get_current_time", off: true })],
  setOwnCap: [ADMIN, (admin, by) => admin.caps.setOwnCap(by, A.id, { item: "tokens", cap: 5 })],
  setOperatorCap: [OPERATOR, (admin, by) => admin.caps.setOperatorCap(by, A.id, { item: "tokens", cap: 5 })],
  setAccess: [OPERATOR, (admin, by) => admin.access.setAccess(by, A.id, "allowed")],
};

async function withUseCases(work) {
  const world = await World.start();
  await world.turn(A);
  await world.stop();
  await withApp(await world.setup(), work);
}

test.each(Object.entries(CHANGES))(
  "%s checks rights, logs its change once, and makes none that it cannot log",
  (_, [who, change]) =>
    withUseCases(async ({ admin, store }) => {
      const log = () => admin.settings.changeLog(AT_SERVER, A.id, { offset: 0, limit: 9 });
      await expect(change(admin, actor(MEMBER))).rejects.toMatchObject({
        reason: who === ADMIN ? "not_admin" : "not_operator",
      });
      await store.db.schema.alterTable("audit").renameTo("away").execute();
      await expect(change(admin, actor(who))).rejects.toThrow("audit");
      await store.db.schema.alterTable("away").renameTo("audit").execute();
      await change(admin, actor(who));
      await change(admin, actor(who));
      expect(await log()).toMatchObject([{ by: { id: who.id } }]);
    }),
);

test("bad input gets a typed refusal", () =>
  withUseCases(async ({ admin }) => {
    const attempts = [
      admin.settings.setSetting(AT_SERVER, A.id, { key: "timezone", value: "Mars" }),
      admin.settings.setSetting(AT_SERVER, A.id, { key: "colour", value: "red" }),
      admin.caps.setOwnCap(AT_SERVER, A.id, { item: "tokens", cap: -1 }),
      admin.access.setAccess(AT_SERVER, "12", "allowed"),
      admin.keys.setKey(AT_SERVER, A.id, { name: "model", secret: { apiKey: "sk-no-endpoint-01" } }, signal),
      admin.keys.view(actor(MEMBER), A.id),
    ];
    const reasons = (await Promise.allSettled(attempts)).map(({ reason }) => reason?.reason);
    expect(reasons).toEqual(["invalid", "not_found", "invalid", "invalid", "invalid", "not_admin"]);
  }));

test.each(["Join in unasked", "get_current_time"])("a double tap on %s changes it once", async (label) => {
  const world = await World.start();
  const panel = await open(world, A, ...(label.includes("_") ? ["Tools"] : []));
  const button = () => panel.buttons.find(({ text }) => text.includes(label));
  const { text, callback_data } = button();
  const before = world.telegram.callsTo("answerCallbackQuery").length;
  for (const from of [ADMIN, ADMIN]) world.telegram.press(panel, callback_data, from);
  await expect.poll(() => world.telegram.callsTo("answerCallbackQuery").length, { timeout: 15_000 }).toBe(before + 2);
  expect(button().text).not.toBe(text);
});
