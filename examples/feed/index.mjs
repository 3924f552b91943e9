// /subscribe URL posts what is new in an RSS or Atom feed. A subscription is a timer, which holds what it has seen.
import { asMarkdownText, definePlugin, defineTexts, describeError, SECOND, setting, z } from "skald-bot/plugin";
import { MAX_ENTRIES, readFeed } from "./read.mjs";

/** @import { Chat } from "skald-bot/plugin" */

const MAX_FEEDS = 10;
const MAX_URL_CHARS = 500;
const ENTRIES_PER_POST = 5;
const Seen = z.array(z.string());

const texts = defineTexts({
  en: {
    usage: "Send /subscribe or /unsubscribe with a feed's address.",
    full: `A chat can follow ${MAX_FEEDS} feeds. /unsubscribe from one first.`,
    unreadable: "That feed cannot be read: ",
    subscribed: "Subscribed. New entries will be posted here.",
    already: "This chat already follows that feed.",
    unsubscribed: "Unsubscribed.",
  },
  "zh-CN": {
    usage: "请在 /subscribe 或 /unsubscribe 后面写上订阅源的地址。",
    full: `每个聊天最多订阅 ${MAX_FEEDS} 个源，请先用 /unsubscribe 退订一个。`,
    unreadable: "读不了这个订阅源：",
    subscribed: "已订阅，新内容会发到这里。",
    already: "这里已经订阅了这个源。",
    unsubscribed: "已退订。",
  },
});

/** @type {(typed: string) => string} */
const addressIn = (typed) => (typed.length <= MAX_URL_CHARS && URL.canParse(typed) ? new URL(typed).href : "");

/** @type {(chat: Chat) => Promise<string[]>} */
const feedsOf = async (chat) => (await chat.timers.list()).map(({ key }) => key);

/** @type {(chat: Chat) => Promise<string>} */
const usage = async (chat) => [texts[chat.locale].usage, ...(await feedsOf(chat))].join("\n");

/** Neither the title nor the address can end the link early, or add formatting. @param {import("./read.mjs").Entry} entry */
function asLink({ title, link }) {
  return `[${asMarkdownText(title)}](${link.replace(/[()[\]\\]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)})`;
}

export default definePlugin({
  name: "feed",
  config: { FEED_SECONDS: setting.seconds().default(900).describe("How often each feed is read.") },
  setup({ config, guard, log }) {
    /** @param {string[]} seen */
    const nextLook = (seen) => ({ at: Date.now() + config.FEED_SECONDS * SECOND, data: seen, background: true });

    return {
      commands: [
        {
          name: "subscribe",
          description: { en: "Follow an RSS or Atom feed", "zh-CN": "订阅 RSS 或 Atom" },
          access: "admin",
          async run({ chat, args, signal }) {
            const [words, url, feeds] = [texts[chat.locale], addressIn(args), await feedsOf(chat)];
            if (!url) return usage(chat);
            if (feeds.includes(url)) return words.already;
            if (feeds.length >= MAX_FEEDS) return words.full;
            const entries = await readFeed(guard.fetch, url, signal).catch(describeError);
            if (typeof entries === "string") return words.unreadable + entries;
            await chat.timers.set(url, nextLook(entries.map(({ id }) => id)));
            return words.subscribed;
          },
        },
        {
          name: "unsubscribe",
          description: { en: "Stop following a feed", "zh-CN": "退订" },
          access: "admin",
          run: async ({ chat, args }) =>
            (await chat.timers.delete(addressIn(args))) ? texts[chat.locale].unsubscribed : usage(chat),
        },
      ],

      async onTimer({ key: url, data }, { chat, signal }) {
        // Three throws would pause the timer, and a site that is down will be back.
        const entries = await readFeed(guard.fetch, url, signal).catch((err) => {
          log.warn({ chat: chat.id, err }, "could not read a feed");
          return [];
        });
        const seen = new Set(Seen.parse(data));
        const fresh = entries.filter(({ id }) => !seen.has(id));
        const lines = fresh.slice(0, ENTRIES_PER_POST).map(asLink);
        if (fresh.length > ENTRIES_PER_POST) lines.push(`(+${fresh.length - ENTRIES_PER_POST})`);
        const remembered = [...new Set([...entries.map(({ id }) => id), ...seen])].slice(0, 2 * MAX_ENTRIES);
        // The post and the timer are stored together, so that nothing is posted twice.
        const say = fresh.length ? { text: lines.join("\n\n"), markdown: true } : undefined;
        return { say, next: nextLook(remembered) };
      },
    };
  },
});
