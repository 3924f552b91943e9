// The four platforms as the soak drives them. Each has `rooms`, and `shown` gives the texts that the bot has standing.
import { createClient } from "matrix-js-sdk";
import { logger } from "matrix-js-sdk/lib/logger.js";
import * as discord from "../test/channels/discord/fake-discord.ts";
import * as qq from "../test/channels/qq/onebot.ts";
import { startSynapse } from "../test/services/support/synapse.ts";
import { listenWith, until } from "../test/support/helpers.ts";
import * as telegram from "../test/support/telegram.ts";

const some = (count: number, make) => Array.from({ length: count }, (_, n) => make(n + 1));
/** So that the same members come back, as in a real group. */
const memberOf = (n: number) => 200 + (n % 37);

/** Telegram tells a bot of no deletion in a group. */
async function onTelegram() {
  const server = new telegram.FakeTelegram();
  const { origin } = await listenWith(server.handler);
  return {
    name: "Telegram",
    everyMs: 500,
    env: { BOT_TOKEN: telegram.TOKEN, TELEGRAM_API_ROOT: origin },
    rooms: some(50, telegram.group),
    isReady: () => server.callsTo("getUpdates").length,
    say: (room, n, text) => server.say(room, telegram.user(memberOf(n)), text),
    ask: (room, n, text) => server.mention(room, telegram.user(memberOf(n)), text),
    edit: (_room, message, text) => server.push({ edited_message: { ...message, text, edit_date: message.date } }),
    shown: (room) => server.textsIn(room),
  };
}

async function onDiscord() {
  const server = await discord.FakeDiscord.start();
  const member = (n: number) => discord.user(memberOf(n), `Member${memberOf(n)}`);
  return {
    name: "Discord",
    everyMs: 1000,
    env: server.env,
    rooms: [discord.ROOM, discord.OTHER_ROOM],
    isReady: () => server.gateway.isOnline && server.commands.length,
    say: (room, n, text) => server.say(room, member(n), text),
    ask: (room, n, text) => server.mention(room, member(n), text),
    edit: (_room, message, text) => server.edit(message, text),
    remove: (_room, message) => server.remove(message),
    shown: (room) => server.shown(room).map(({ text }) => text),
  };
}

/** QQ has no edits. */
async function onQq() {
  const server = await qq.FakeOneBot.serve({ groups: some(10, qq.group) });
  const member = (n: number) => qq.person(20_000 + memberOf(n), `成员${memberOf(n)}`);
  return {
    name: "QQ",
    everyMs: 1000,
    env: server.env,
    rooms: server.groups,
    isReady: () => server.callsTo("get_group_list").length,
    say: (room, n, text) => server.say(room, member(n), text),
    ask: (room, n, text) => server.mention(room, member(n), text),
    remove: (_room, message) => server.recall(message),
    shown: (room) => server.shown(room).map(({ text }) => text),
  };
}

/** A real Synapse, with a plain room and an encrypted one, and a member on matrix-js-sdk. */
async function onMatrix() {
  const synapse = await startSynapse({ filter_timeline_limit: 100 });
  const [bot, mei] = await Promise.all(["Skald", "Mei"].map(synapse.person));
  const encryption = { type: "m.room.encryption", content: { algorithm: "m.megolm.v1.aes-sha2" } };
  const rooms = [await mei.createRoom([bot]), await mei.createRoom([bot], { initial_state: [encryption] })];
  // Its encryption writes to the console, whatever the logger.
  console.debug = console.info = () => {};
  logger.setLevel("silent");
  const silent = { trace() {}, debug() {}, info() {}, warn() {}, error() {}, getChild: () => silent };
  const account = { baseUrl: mei.url, userId: mei.id, deviceId: mei.device, accessToken: mei.token };
  const client = createClient({ ...account, logger: silent });
  await client.initRustCrypto({ useIndexedDB: false });
  await client.startClient();
  await until("the encrypted room", () => client.getCrypto().isEncryptionEnabledInRoom(rooms[1]), 60);
  const say = async (room, body, more = {}) =>
    (await client.sendMessage(room, { msgtype: "m.text", body, "m.mentions": {}, ...more })).event_id;
  return {
    name: "Matrix",
    everyMs: 5000,
    env: { MATRIX_HOMESERVER: bot.url, MATRIX_ACCESS_TOKEN: bot.token },
    rooms,
    isReady: async () =>
      (await mei.call("POST", "/keys/query", { device_keys: { [bot.id]: [] } })).device_keys[bot.id]?.[bot.device],
    say: (room, _n, text) => say(room, text),
    ask: (room, _n, text) => say(room, `${bot.name}: ${text}`, { "m.mentions": { user_ids: [bot.id] } }),
    edit: (room, event_id, body) =>
      say(room, `* ${body}`, {
        "m.new_content": { msgtype: "m.text", body },
        "m.relates_to": { rel_type: "m.replace", event_id },
      }),
    remove: (room, id) => client.redactEvent(room, id),
    shown: (room) =>
      client
        .getRoom(room)
        .getLiveTimeline()
        .getEvents()
        .filter((event) => event.getSender() === bot.id && !event.isRelation("m.replace"))
        .flatMap((event) => event.getContent().body ?? []),
    stop: synapse.stop,
  };
}

export const startPlatforms = () => Promise.all([onTelegram(), onDiscord(), onQq(), onMatrix()]);
