// What every channel promises the gateway. A platform's rig plays the people at the other end.
import { describe, expect, onTestFinished, test } from "vitest";
import { DeliveryError } from "../../src/api/channel.ts";
import { plainText } from "../../src/lib/text/rich-text.ts";
import { until } from "../support/helpers.ts";

type Shown = { text?: string; bytes?: Buffer; isVoice?: boolean; sticker?: string };

export const GROUP_WORK = ["react", "pin", "poll", "restrict", "members", "messageLink", "blocks"];

export interface Rig {
  channel;
  /** An admin writes in a group. */
  say(text: string): unknown;
  /** What that group shows of the bot's: `{ text }` or `{ bytes }`. */
  shown(): Shown[] | Promise<Shown[]>;
  /** Presses the newest message's first button. */
  press?(): unknown;
  /** For a channel that can do a group's work. Its bot has every right there. */
  group?: {
    /** Someone who is no admin joins. */
    join(): unknown;
    /** That member votes for an option of the newest poll. */
    vote(option: number): unknown;
    /** The ids of what is pinned. */
    pinned(): string[] | Promise<string[]>;
    /** The ids of those who are muted or banned. */
    restricted(): string[] | Promise<string[]>;
    /** Set where the bot can neither lift a ban nor give it an end. */
    bansForGood?: boolean;
  };
  /** For a channel with stickers: the ways to name one pack, which has a sticker for 😀. */
  packNames?: string[];
  /** Where a group can do so, it stops taking voice notes. */
  barVoiceNotes?(): unknown;
  /** Where the platform takes only some kinds of file: one of those. */
  sendableFile?: Buffer;
  /** Set where the platform sends again what was not acknowledged. */
  redelivers?: boolean;
  /** Set where there is no group, but only one private chat. */
  isPrivate?: boolean;
}

export function stateInMemory(values = new Map<string, string>()) {
  return {
    values,
    get: async (key) => (values.has(key) ? JSON.parse(values.get(key)) : undefined),
    list: async (prefix) =>
      [...values].filter(([key]) => key.startsWith(prefix)).map(([key, value]) => [key, JSON.parse(value)]),
    async save(changes) {
      for (const [key, value] of Object.entries(changes))
        value === undefined ? values.delete(key) : values.set(key, JSON.stringify(value));
    },
  };
}

export function channelContract(name: string, capabilities: string[], open: () => Promise<Rig>) {
  async function listening(accept = (_batch) => {}) {
    const rig = await open();
    const stop = new AbortController();
    const events = [];
    const state = stateInMemory();
    const bot = await rig.channel.connect(stop.signal, state);
    const ended = rig.channel.listen(async (batch, changes = {}) => {
      await accept(batch);
      await state.save(changes);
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
    return { ...rig, bot, stop, ended, events, hear, first: await hear(() => rig.say("héllo 你好 😀")) };
  }

  describe(name, () => {
    test("it has the capabilities that it is tested for, and limits that a message fits", async () => {
      const { channel } = await open();
      expect(Object.keys(channel.can).filter((key) => channel.can[key])).toEqual(expect.arrayContaining(capabilities));
      for (const tested of ["edit", "delete", "buttons", ...GROUP_WORK])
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
      const { channel, first, shown, sendableFile } = await listening();
      const longest = "字".repeat(Math.min(channel.limits.textChars, 20_000));
      const bytes = sendableFile ?? Buffer.from([0, 255, 10, 13]);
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

    const testOf = (capability: string, promise: string, run: () => Promise<void>) =>
      capabilities.includes(capability) && test(promise, run);
    const REFUSED = { failure: { kind: "refused" } };

    testOf("react", "a reaction can be repeated, and what is no emoji is refused", async () => {
      const { channel, first } = await listening();
      const react = (emoji) => channel.can.react(first, first.event.message.id, emoji);
      for (const emoji of ["👍", "👍", "❤️", "👍🏽"]) await react(emoji);
      await expect(react("no emoji")).rejects.toMatchObject(REFUSED);
    });

    testOf("pin", "a pin can be repeated and undone, and an unknown message is refused", async () => {
      const { channel, first, group } = await listening();
      const { id } = first.event.message;
      for (const _ of [1, 2]) await channel.can.pin(first, id, true);
      expect(await group.pinned()).toEqual([id]);
      await channel.can.pin(first, id, false);
      expect(await group.pinned()).toEqual([]);
      await expect(channel.can.pin(first, "987654", true)).rejects.toMatchObject(REFUSED);
    });

    testOf("poll", "a poll as large as its limits is sent, its votes arrive, and it can be closed twice", async () => {
      const { channel, first, group, events } = await listening();
      const { limits, send, close } = channel.can.poll;
      const options = Array.from({ length: limits.options }, (_, n) => `${n}`.padEnd(limits.optionChars, "字"));
      const { messageId, pollId } = await send(first, { question: "字".repeat(limits.questionChars), options }, {});
      await group.vote(1);
      const vote = await until("the vote", () => events.find((news) => news.voter));
      expect(vote).toMatchObject({ pollId, choice: [1], voter: { id: expect.any(String) } });
      const totals = await close(first, messageId);
      if (totals)
        expect(totals).toMatchObject({ pollId, closed: true, counts: options.map((_, n) => Number(n === 1)) });
      await close(first, messageId);
    });

    testOf("members", "it lists the admins, and knows their rights, the bot's and a newcomer's", async () => {
      const { channel, first, bot, group, hear } = await listening();
      const [newcomer] = (await hear(group.join)).event.members;
      const { admins, rightsOf } = channel.can.members;
      const admin = first.event.message.sender.id;
      const ids = (await admins(first.chat)).map(({ id }) => id);
      expect([ids.includes(admin), ids.includes(newcomer.id)]).toEqual([true, false]);
      for (const id of [admin, bot.id])
        expect(await rightsOf(first.chat, id)).toMatchObject({
          isAdmin: true,
          rights: expect.arrayContaining(["delete"]),
        });
      expect(await rightsOf(first.chat, newcomer.id)).toMatchObject({ isAdmin: false, rights: [] });
    });

    testOf("restrict", "a mute and a ban are lifted again, and an admin is refused", async () => {
      const { channel, first, group, hear } = await listening();
      const [newcomer] = (await hear(group.join)).event.members;
      for (const how of group.bansForGood ? ["mute"] : ["mute", "ban"]) {
        await channel.can.restrict(first, newcomer, how, 60);
        expect(await group.restricted()).toEqual([newcomer.id]);
        await channel.can.restrict(first, newcomer, `un${how}`);
        expect(await group.restricted()).toEqual([]);
      }
      await expect(channel.can.restrict(first, first.event.message.sender, "ban")).rejects.toMatchObject(REFUSED);
      if (!group.bansForGood) return;
      for (const how of [["ban", 60], ["unban"]])
        await expect(channel.can.restrict(first, newcomer, ...how)).rejects.toMatchObject(REFUSED);
      await channel.can.restrict(first, newcomer, "ban");
      expect(await group.restricted()).toEqual([newcomer.id]);
    });

    testOf("sticker", "a pack is found by each of its names, its stickers are sent, and others refused", async () => {
      const { channel, first, shown, packNames } = await listening();
      const { pack, send } = channel.can.sticker;
      const [found, ...again] = await Promise.all(packNames.map(pack));
      for (const same of [...again, await pack(found.name)]) expect(same).toEqual(found);
      const { id } = found.stickers.find(({ emoji }) => emoji === "😀");
      expect(await send(first, id, {})).toEqual(expect.any(String));
      for (const refused of [() => pack("no_such_pack"), () => pack("../ 不是"), () => send(first, "unknown", {})])
        await expect(refused()).rejects.toMatchObject(REFUSED);
      expect(await shown()).toMatchObject([{ sticker: id }]);
    });

    testOf("voice", "a recording arrives as a voice note, and is refused where those are barred", async () => {
      const { channel, first, shown, barVoiceNotes } = await listening();
      const [format] = channel.can.voice.formats;
      const bytes = Buffer.from({ opus: "OggS hello", mp3: "ID3 hello", wav: "RIFF....WAVE hello" }[format]);
      const speak = () => channel.send(first, { name: `speech.${format}`, bytes, isVoice: true }, {});
      await speak();
      expect(await shown()).toMatchObject([{ bytes, isVoice: true }]);
      if (!barVoiceNotes) return;
      await barVoiceNotes();
      await expect(speak()).rejects.toMatchObject(REFUSED);
    });

    testOf("messageLink", "each message has a link of its own", async () => {
      const { channel, first, hear, say } = await listening();
      const second = await hear(() => say("again"));
      const linkTo = async ({ event }) => new URL(await channel.can.messageLink(first, event.message.id));
      const [one, other] = [await linkTo(first), await linkTo(second)];
      expect([one.protocol, one.href === other.href]).toEqual(["https:", false]);
    });

    testOf("blocks", "blocks are sent, and an edit of them can be repeated", async () => {
      const { channel, first, shown } = await listening();
      const saying = (text) => [{ type: "paragraph", content: { text, spans: [] } }];
      const id = await channel.can.blocks.send(first, saying("draft"), {});
      for (const _ of [1, 2]) await channel.can.blocks.edit(first, id, saying("final"), {});
      expect(shown()).toMatchObject([{ text: expect.stringContaining("final") }]);
    });
  });
}
