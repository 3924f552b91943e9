// A bot whose model writes summaries that can be traced to the talk.
import { until } from "../../support/helpers.ts";
import { MEMBER, user } from "../../support/telegram.ts";
import { A, World } from "../../support/world.ts";

export const YUN = { ...user(103, "Yun"), username: "yun_rows" };
export const ROWER = user(200, "Rower");
export const secondsAgo = (seconds) => Math.floor(Date.now() / 1000) - seconds;
export const wordsIn = (requests) => requests.flatMap(({ question }) => question.match(/item\d+q/g) ?? []);
export const isSummary = ({ system }) => system.startsWith("You summarise a group chat");

/** Cites the first id of the request, and repeats each of its words that end in "zz". */
export function summarising({ question }) {
  const marked = [...new Set(question.match(/\w+zz\b/g))];
  return { text: `TOPIC ${/id=h\d+/.exec(question)?.[0]}: The gist ${marked.join(" ")}` };
}

/** About 16 messages of `chatter` fit in a request, unless the config has a larger window. */
export async function club(config = {}) {
  const given = { host: undefined };
  const spy = { name: "spy", setup: (host) => Object.assign(given, { host }) && {} };
  const world = await World.start({ CONTEXT_MAX_TOKENS: 1500, ...config }, [spy]);
  const { telegram, model } = world;
  model.script = summarising;
  const chatOf = (chat = A) => given.host.chat(chat.id);
  const entryOf = (message) =>
    until("the entry", async () => (await chatOf(message.chat)).history.byMessageId(message.message_id));
  let written = 0;

  return {
    world,
    telegram,
    model,
    chatOf,
    host: () => given.host,
    entryOf,
    rows: () => given.host.database().selectFrom("catchup_summaries").selectAll().orderBy("first_date").execute(),
    async say(text, { from = ROWER, chat = A, ...extra } = {}) {
      const message = telegram.say(chat, from, text, extra);
      await entryOf(message);
      return message;
    },
    /** A message every ten seconds, each with a word of its own. `special` has other senders and words, by place. */
    async chatter(count, { ago = 3 * 3600, special = {}, extra = {} } = {}) {
      const start = secondsAgo(ago);
      const words = Array.from({ length: count }, () => `item${written++}q`);
      const messages = words.map((word, n) => {
        const [from, more] = special[n] ?? [ROWER, ""];
        const text = `${word}: we should sort out the trailer and the life jackets before Saturday ${more}`;
        return telegram.say(A, from, text, { date: start + 10 * n, ...extra });
      });
      await entryOf(messages.at(-1));
      return { words, messages };
    },
    /** The bot's answer, with the requests that were made for it. */
    async catchup(args = "8h", { from = MEMBER, chat = A, ...extra } = {}) {
      const [asked, sent] = [model.requests.length, telegram.sent.length];
      telegram.say(chat, from, `/catchup ${args}`.trim(), extra);
      const answer = await until("the catch-up", () =>
        telegram.sent.slice(sent).find((one) => one.chat === chat.id && !one.text.includes("/stop")),
      );
      return { ...answer, requests: model.requests.slice(asked) };
    },
  };
}
