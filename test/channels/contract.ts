// What every channel promises the gateway. A platform's rig plays the people at the other end.
import { describe, expect, onTestFinished, test } from "vitest";
import { DeliveryError } from "../../src/api/channel.ts";
import { plainText } from "../../src/lib/text/rich-text.ts";
import { until } from "../support/helpers.ts";

type Shown = { text?: string; bytes?: Buffer };

export interface Rig {
  channel;
  /** An admin writes in a group. */
  say(text: string): unknown;
  /** What that group shows of the bot's: `{ text }` or `{ bytes }`. */
  shown(): Shown[] | Promise<Shown[]>;
  /** Presses the newest message's first button. */
  press?(): unknown;
  /** Set where the platform sends again what was not acknowledged. */
  redelivers?: boolean;
  /** Set where there is no group, but only one private chat. */
  isPrivate?: boolean;
}

export function channelContract(name: string, capabilities: string[], open: () => Promise<Rig>) {
  async function listening(accept = (_batch) => {}) {
    const rig = await open();
    const stop = new AbortController();
    const events = [];
    const bot = await rig.channel.connect(stop.signal);
    const ended = rig.channel.listen(async (batch) => {
      await accept(batch);
      events.push(...batch);
    }, stop.signal);
    onTestFinished(() => {
      stop.abort();
      return Promise.allSettled([ended]);
    });
    async function hear(act) {
      const before = events.length;
      await act();
      return until("the event", () => events[before]);
    }
    return { ...rig, bot, stop, ended, hear, first: await hear(() => rig.say("héllo 你好 😀")) };
  }

  describe(name, () => {
    test("it has the capabilities that it is tested for, and limits that a message fits", async () => {
      const { channel } = await open();
      expect(Object.keys(channel.can).filter((key) => channel.can[key])).toEqual(expect.arrayContaining(capabilities));
      for (const tested of ["edit", "delete", "buttons"])
        expect(tested in channel.can).toBe(capabilities.includes(tested));
      expect(channel.limits.textChars).toBeGreaterThanOrEqual(200);
    });

    test("a message arrives whole, with its ids as text, under a key of its own", async () => {
      const { first, hear, say, bot, isPrivate } = await listening();
      const text = expect.any(String);
      expect([bot.id, first]).toMatchObject([
        text,
        {
          key: text,
          chat: text,
          kind: isPrivate ? "private" : "group",
          event: { message: { id: text, text: "héllo 你好 😀", sender: { id: text } } },
        },
      ]);
      expect(Math.abs(first.event.message.date - Date.now())).toBeLessThan(60_000);
      const second = await hear(() => say("/Remind 5m tea"));
      expect(second.event.message.command).toMatchObject({ name: "remind", args: "5m tea" });
      expect([second.chat, second.key === first.key, second.event.message.id === first.event.message.id]).toEqual([
        first.chat,
        false,
        false,
      ]);
    });

    test("an event that could not be stored comes again under the same key, or the failure is reported", async () => {
      const keys = [];
      const { say, redelivers, ended } = await listening((batch) => {
        if (batch[0]?.event.message.text === "again" && keys.push(batch[0].key) === 1)
          throw new Error("the disk is full");
      });
      const said = Promise.resolve(say("again"));
      if (redelivers) expect(await until("a second try", () => keys[1])).toBe(keys[0]);
      else await expect(Promise.all([said, ended])).rejects.toThrow("the disk is full");
    });

    test("text up to its limit and files are sent as they are, each under a new id", async () => {
      const { channel, first, shown } = await listening();
      const longest = "字".repeat(Math.min(channel.limits.textChars, 20_000));
      const bytes = Buffer.from([0, 255, 10, 13]);
      const ids = [];
      for (const content of [
        plainText("<b>*as typed*</b> [CQ:at] @all"),
        plainText(longest),
        { name: "../表.bin", bytes },
      ])
        ids.push(await channel.send(first, content, { replyTo: first.event.message.id }));
      expect(await shown()).toMatchObject([{ text: "<b>*as typed*</b> [CQ:at] @all" }, { text: longest }, { bytes }]);
      expect(new Set(ids.filter((id) => typeof id === "string")).size).toBe(3);
    });

    test("it knows an admin from a stranger, and says why a file cannot be had", async () => {
      const { channel, first } = await listening();
      const isAdmin = (user) => channel.isAdmin(first.chat, user);
      expect([await isAdmin(first.event.message.sender.id), await isAdmin("987654")]).toEqual([true, false]);
      const missing = { kind: "document", fileId: "missing", name: "a.txt" };
      await expect(channel.download(missing, AbortSignal.timeout(10_000))).rejects.toThrow(/file|attachment/);
    });

    test("listening ends with its signal", async () => {
      const { stop, ended } = await listening();
      stop.abort();
      await expect(ended).resolves.toBeUndefined();
    });

    if (capabilities.includes("edit") && capabilities.includes("delete")) {
      test("an edit can be repeated, and is refused once the message is deleted", async () => {
        const { channel, first, shown } = await listening();
        const id = await channel.send(first, plainText("draft"), {});
        const edit = () => channel.can.edit(first, id, plainText("final"), {});
        await edit();
        await edit();
        expect(await shown()).toMatchObject([{ text: "final" }]);
        await channel.can.delete(first, id);
        const error = await edit().catch((failure) => failure);
        expect([await shown(), error instanceof DeliveryError, error.failure]).toEqual([[], true, { kind: "refused" }]);
      });
    }

    if (capabilities.includes("buttons")) {
      test("a press names its message and brings the button's data back", async () => {
        const { channel, first, hear, press } = await listening();
        const messageId = await channel.send(first, plainText("Choose"), {
          keyboard: [[{ label: "Tea", data: "drink:茶" }]],
        });
        const { event, chat } = await hear(press);
        expect([chat, event]).toMatchObject([first.chat, { type: "button", press: { messageId, data: "drink:茶" } }]);
        await channel.can.buttons.answer(event.press.id, "Done");
      });
    }
  });
}
