import { expect, test, vi } from "vitest";
import { numberOfRef } from "../../src/api/ids.ts";
import { until } from "../support/helpers.ts";
import { inMemory, MEI, withParts } from "../support/memory-channel.ts";

const OF_MEI = [{ memberId: numberOfRef("mem:mei") }, expect.objectContaining({ title: "club" })];

test.each(["switched off", "out of PLUGINS"])(
  "a plugin that was %s catches up on an erasure, once",
  async (absence) => {
    const onErase = vi.fn();
    const { world, channel } = await inMemory({}, withParts({ onErase }));
    const all = world.plugins;
    if (absence === "out of PLUGINS") world.plugins = [channel.plugin];
    await world.restart({ PLUGINS_DISABLED: absence === "switched off" ? "extra" : undefined });
    await channel.forget("club", MEI);
    expect(onErase).not.toHaveBeenCalled();
    world.plugins = all;
    await world.restart({ PLUGINS_DISABLED: undefined });
    await world.restart();
    expect(onErase.mock.calls).toEqual([OF_MEI]);
  },
);

test("a failing plugin is asked again at the next start, holds up no other, and what was said since stays", async () => {
  const [failing, sound] = [vi.fn(() => Promise.reject(new Error("not now"))), vi.fn()];
  const { world, channel } = await inMemory({}, [
    ...withParts({ onErase: failing }),
    { name: "sound", setup: () => ({ onErase: sound }) },
  ]);
  await channel.say("club", MEI, "the old secret");
  await channel.forget("club", MEI);
  await channel.say("club", MEI, "the new plan");
  failing.mockClear().mockResolvedValue(undefined);
  await world.restart();
  await until("the second try", () => failing.mock.calls.length);
  await channel.ask("club", MEI, "@skald hello");
  const { prompt } = world.model.requests[0];
  expect([failing.mock.calls, sound.mock.calls, prompt.includes("old secret"), prompt.includes("new plan")]).toEqual([
    [OF_MEI],
    [OF_MEI],
    false,
    true,
  ]);
});

test("a plugin that runs without its onErase for a while still owes the erasure, and the member is told so", async () => {
  const parts = { onErase: vi.fn() };
  const { onErase } = parts;
  const { world, channel } = await inMemory({}, withParts(parts));
  parts.onErase = undefined;
  await world.restart();
  expect((await channel.forget("club", MEI)).text).toContain("still being erased");
  parts.onErase = onErase;
  await world.restart();
  expect(onErase.mock.calls).toEqual([OF_MEI]);
});

test("/forgetme erases only on its asker's Confirm, whatever follows it", async () => {
  const onErase = vi.fn();
  const { channel } = await inMemory({}, withParts({ onErase }));
  const question = await channel.ask("club", MEI, "/forgetme only yesterday");
  expect(question.text).toMatch(/takes nothing after it.*for good.*\[1\] Confirm/s);
  expect((await channel.ask("club", "boss", "1", { replyTo: question })).text).toContain("Only the member who asked");
  expect((await channel.ask("club", MEI, "2", { replyTo: question })).text).toBe("Nothing was erased.");
  expect(onErase).not.toHaveBeenCalled();
});
