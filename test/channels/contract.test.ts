import { readFileSync } from "node:fs";
import { PassThrough } from "node:stream";
import { onTestFinished } from "vitest";
import { TelegramChannel } from "../../src/channels/telegram/index.ts";
import { TerminalChannel } from "../../src/channels/terminal/index.ts";
import { WebChannel } from "../../src/channels/web/index.ts";
import { MasterKey } from "../../src/lib/master-key.ts";
import { Store } from "../../src/store/index.ts";
import { openSqlite } from "../../src/store/sqlite.ts";
import { TranscriptStore } from "../../src/store/transcript.ts";
import { scratchDir, serve } from "../support/helpers.ts";
import { BOSS, MemoryChannel } from "../support/memory-channel.ts";
import { ADMIN, FakeTelegram, MEMBER, TOKEN } from "../support/telegram.ts";
import { A } from "../support/world.ts";
import { channelContract, GROUP_WORK } from "./contract.ts";

const RICH = ["edit", "delete", "buttons"];

channelContract("Telegram", [...RICH, ...GROUP_WORK, "sticker", "voice"], async () => {
  const telegram = new FakeTelegram();
  telegram.stickerSets.set("Cats", ["😿", "😀"]);
  telegram.botRights = new Set(["can_pin_messages", "can_delete_messages", "can_restrict_members"]);
  const holds = ({ method, permissions }) => method === "banChatMember" || permissions?.can_send_messages === false;
  const log = { info() {}, warn() {}, error() {} };
  const rates = () => ({ perChatMinute: 0, perSecond: 0 });
  return {
    channel: new TelegramChannel({ token: TOKEN, apiRoot: await serve(telegram.handler), fetch, log, rates }),
    say: (text) => telegram.say(A, ADMIN, text),
    shown: () =>
      telegram
        .in(A)
        .map(({ text, file, kind, sticker }) => ({ text, bytes: file?.bytes, isVoice: kind === "voice", sticker })),
    packNames: [
      "Cats",
      " ｃａｔｓ ",
      "https://t.me/addstickers/Cats",
      "t.me/addstickers/Cats/?x=1",
      "tg://addstickers?set=Cats",
    ],
    barVoiceNotes: () => Object.assign(telegram.permissions, { can_send_voice_notes: false }),
    press: () => telegram.press(telegram.sent.at(-1), telegram.sent.at(-1).buttons[0].callback_data, ADMIN),
    group: {
      join: () => telegram.join(A, MEMBER),
      vote: (option) => telegram.vote(telegram.sent.at(-1), MEMBER, [option]),
      pinned: () => telegram.pins.map(({ id }) => String(id)),
      restricted: () =>
        telegram.restrictions
          .slice(-1)
          .filter(holds)
          .map(({ user }) => String(user)),
    },
    redelivers: true,
  };
});

channelContract("the terminal", [], async () => {
  const [input, printed] = [new PassThrough(), []];
  const output = { write: (line) => printed.push(line.trimEnd()) };
  return {
    channel: new TerminalChannel({ input, output, downloads: scratchDir(), settled: async () => {} }),
    say: (text) => input.write(`${text}\n`),
    shown: () =>
      printed.map((text) => (text.startsWith("[file] ") ? { bytes: readFileSync(text.slice(7)) } : { text })),
  };
});

channelContract("the console's chat page", RICH, async () => {
  const store = await Store.open(openSqlite(scratchDir()));
  onTestFinished(() => store.close());
  const transcript = new TranscriptStore(store.db, new MasterKey("the master key of the test"));
  const channel = new WebChannel(transcript);
  const sent = async () => (await transcript.latest(60)).filter(({ from }) => from === "bot");
  const asShown = async ({ content, files }) => (files ? transcript.file(files[0].id) : { text: content.text });
  async function press() {
    const { id, keyboard } = (await sent()).at(-1);
    // It would wait for the toast.
    await channel.press(id, keyboard[0][0].data, AbortSignal.abort());
  }
  return {
    channel,
    say: (text) => channel.say(text, []),
    shown: async () => Promise.all((await sent()).map(asShown)),
    press,
    isPrivate: true,
  };
});

for (const capabilities of [[], RICH]) {
  channelContract(`in memory, with ${capabilities.join(", ") || "no capabilities"}`, capabilities, async () => {
    const channel = new MemoryChannel("mem", capabilities);
    function press() {
      const { id: messageId, keyboard } = channel.sent.at(-1);
      const sender = { id: BOSS, name: BOSS, kind: "user" };
      return channel.push("club", BOSS, {
        type: "button",
        press: { id: "p", sender, messageId, data: keyboard[0][0].data },
      });
    }
    return {
      channel,
      say: (text) => channel.say("club", BOSS, text),
      shown: () => channel.in("club").map(({ text, file }) => ({ text, bytes: file?.bytes })),
      press,
    };
  });
}
