import { definePlugin, type Plugin, STYLE_MENU } from "skald-bot/plugin";
import { greetingsList, greetingsPage, PAGE, TITLE } from "./greetings.ts";
import { breakSilence, config, silenceHours } from "./settings.ts";
import { Silences } from "./silence.ts";

export const openers: Plugin = definePlugin({
  name: "openers",
  config,
  setup(host) {
    const hours = silenceHours(host.config.IDLE_TOPIC_IDLE_HOURS);
    const silences = new Silences(host, hours);
    return {
      settings: [breakSilence, hours],
      pages: [{ label: TITLE, menu: STYLE_MENU, action: PAGE }],
      lists: [greetingsList(host)],
      buttons: { [PAGE]: greetingsPage(host) },
      onMessage: (_, { chat }) => (chat.setting(breakSilence) ? silences.noticeTalk(chat) : undefined),
      onSetting: (chat) => (chat.setting(breakSilence) ? silences.lookNow(chat) : undefined),
      onTimer: (_, scope) => silences.onTimer(scope),
    };
  },
});
