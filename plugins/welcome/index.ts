import { type Command, clip, definePlugin, inEachLocale, type Plugin } from "skald-bot/plugin";
import { eraseArrivals, noteArrivals, takeBatch } from "./arrivals.ts";
import { greeting } from "./greeting.ts";
import { welcomeText, words } from "./texts.ts";

const LOGGED_CHARS = 100;
/** Whoever types this does not mean it as the greeting. */
const ON = /^(?:on|开|开启|開|開啟)$/i;

const command: Command = {
  name: "welcome",
  description: { en: "Greet newcomers", "zh-CN": "欢迎新成员" },
  access: "admin",
  async run({ chat, args, audit }) {
    const say = words[chat.locale];
    if (chat.kind !== "group") return say.groupsOnly;
    const before = chat.setting(welcomeText);
    const text = !args || ON.test(args.normalize("NFKC")) ? before : welcomeText.schema.safeParse(args).data;
    if (text === undefined) return say.tooLong;
    if (text !== before) {
      await chat.changeSetting(welcomeText, text);
      await audit(inEachLocale((locale) => words[locale].logged(clip(text, LOGGED_CHARS))));
    }
    return { text: text ? say.isOn(text) : before ? say.switchedOff(before) : say.isOff, inert: true };
  },
};

export const welcome: Plugin = definePlugin({
  name: "welcome",
  setup: () => ({
    settings: [welcomeText],
    commands: [command],
    onJoin(members, chat) {
      const people = members.filter(({ id, kind }) => kind === "user" && !chat.isBlocked(id));
      return people.length && chat.setting(welcomeText) ? noteArrivals(chat, people) : undefined;
    },
    async onTimer({ at }, { chat }) {
      const [batch, text] = [await takeBatch(chat, at), chat.setting(welcomeText)];
      return text && batch.named.length ? { say: greeting(text, batch, chat.locale) } : {};
    },
    onErase: eraseArrivals,
  }),
});
