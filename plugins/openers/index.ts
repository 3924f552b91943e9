import { definePlugin, inEachLocale, type Plugin, STYLE_MENU } from "skald-bot/plugin";
import { greetingsPage, PAGE } from "./greetings.ts";
import { breakSilence, config, silenceHours, words } from "./settings.ts";
import { Silences } from "./silence.ts";

export const openers: Plugin = definePlugin({
  name: "openers",
  config,
  setup(host) {
    const hours = silenceHours(host.config.IDLE_TOPIC_IDLE_HOURS);
    const silences = new Silences(host, hours);
    return {
      settings: [breakSilence, hours],
      pages: [{ label: inEachLocale((locale) => words[locale].greetings), menu: STYLE_MENU, action: PAGE }],
      buttons: { [PAGE]: greetingsPage(host) },
      onMessage: (_, { chat }) => (chat.setting(breakSilence) ? silences.noticeTalk(chat) : undefined),
      onSetting: (chat) => (chat.setting(breakSilence) ? silences.lookNow(chat) : undefined),
      onTimer: (_, scope) => silences.onTimer(scope),
    };
  },
});
