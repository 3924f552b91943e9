// The QQ channel alone, and the whole bot on it.
import { onTestFinished } from "vitest";
import { LIMITS, QqChannel } from "../../../src/channels/qq/index.ts";
import { addressGuard } from "../../../src/lib/net/guard.ts";
import { openSocket } from "../../../src/lib/net/socket.ts";
import { plainText } from "../../../src/lib/text/rich-text.ts";
import { until } from "../../support/helpers.ts";
import { World } from "../../support/world.ts";
import { stateInMemory } from "../contract.ts";
import { FakeOneBot, group, MEMBER, OPERATOR, TOKEN } from "./onebot.ts";

export const [CLUB, CHOIR] = [group(1), group(2)];
export const to = ({ kind, id }) => ({ kind, chat: String(id) });

export async function onebot(options = {}) {
  const qq = await FakeOneBot.serve(options);
  onTestFinished(() => qq.close());
  return qq;
}

export function accessTo(qq, more = {}) {
  const lines = [];
  const write = (...parts) => void lines.push(parts.at(-1));
  const log = { debug() {}, info: write, warn: write, error: write };
  const guardedFetch = addressGuard({ allowlist: () => [] }).fetch;
  return { url: qq.url, token: TOKEN, log, lines, fetch, guardedFetch, openSocket, isListed: () => false, ...more };
}

/** A listening channel. What it stores outlasts `restart`, and a key that it repeats fails the test. */
export async function listening(options = {}, watch = undefined) {
  const qq = options instanceof FakeOneBot ? options : await onebot(options);
  const [state, access, events] = [stateInMemory(), accessTo(qq), []];
  let stopping = new AbortController();
  const rig = {
    qq,
    state,
    access,
    events,
    channel: undefined,
    ended: undefined,
    async start() {
      stopping = new AbortController();
      rig.channel = new QqChannel(access, watch);
      await rig.reconnect();
    },
    async reconnect() {
      await rig.channel.connect(stopping.signal, state);
      const accept = async (batch, changes) => {
        await state.save(changes);
        events.push(...batch);
      };
      rig.ended = rig.channel.listen(accept, stopping.signal).catch((error) => error);
    },
    async stop() {
      stopping.abort();
      await rig.ended;
      qq.drop();
    },
    /** The next event after an act. */
    async hear(act) {
      const before = events.length;
      await act();
      return (await until("an event", () => events[before])).event;
    },
    said: async (...args) => (await rig.hear(() => qq.say(...args))).message,
    /** The texts of all messages, once one more has come behind what was under way in the chat. */
    async texts(chat = CLUB, from = MEMBER) {
      const mark = `mark ${events.length}`;
      qq.say(chat, from, mark);
      await until("the mark", () => events.some(({ event }) => event.message?.text === mark));
      return events.flatMap(({ event }) => event.message?.text ?? []).filter((text) => !text.startsWith("mark "));
    },
    send: (chat, text, more = {}) => rig.channel.send(to(chat), plainText(text), more),
  };
  onTestFinished(() => rig.stop());
  await rig.start();
  return rig;
}

export function keysFor(qq) {
  return {
    BOT_TOKEN: undefined,
    ADMIN_IDS: `qq:${OPERATOR.id}`,
    ALLOWED_CHAT_IDS: `qq:${CLUB.id},qq:${CHOIR.id}`,
    ...qq.env,
  };
}

/** The whole bot on QQ alone, without the pauses that QQ's rates would make. */
export async function onQq(config = {}, options = {}) {
  const paced = { ...LIMITS };
  Object.assign(LIMITS, { chatRate: { count: 0, ms: 0 }, overallRate: { count: 0, ms: 0 } });
  onTestFinished(() => void Object.assign(LIMITS, paced));
  const qq = await onebot(options);
  const world = await World.start({ ...keysFor(qq), ...config });
  const sees = (chat, words: string) =>
    until(`"${words}" on QQ`, () => qq.shown(chat).findLast(({ text }) => text.includes(words)));
  let turns = 0;
  return {
    qq,
    world,
    sees,
    /** The bot's next message in a chat after an act. */
    async next(chat, act) {
      const before = qq.shown(chat).length;
      act();
      return until("the bot's next message", () => qq.shown(chat)[before]);
    },
    /** One turn, in which the model makes the calls that `callsFor` gives. Returns its last request. */
    async turn(chat, from, content, callsFor = undefined, more = {}) {
      const mark = `Answer ${++turns}.`;
      let last = world.model.requests[0];
      world.model.script = (request) => {
        if (!request.question.includes("<context>Now:")) return { text: "A background answer." };
        last = request;
        return callsFor && !request.results.length ? { calls: callsFor(request) } : { text: mark };
      };
      typeof content === "string" ? qq.mention(chat, from, content, more) : qq.say(chat, from, content, more);
      await sees(chat, mark);
      return last;
    },
  };
}
