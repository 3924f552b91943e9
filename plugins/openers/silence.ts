// A topic's timer is set by its first message, and not moved by later ones: when it fires, it reads the history and
// waits on. Once an opener is out and nobody has written, there is no timer.
import {
  type Chat,
  choosesSilence,
  type GroupSetting,
  HOUR,
  type Host,
  lastHeard,
  THE_GROUP,
  type TimerOutcome,
  type TimerScope,
} from "skald-bot/plugin";
import type { FocusApi } from "../focus/api.ts";
import { byDay } from "./daytime.ts";
import { breakSilence, words } from "./settings.ts";

/** Holds the id of the last message before the latest opener. */
const OPENED_AFTER = "openedAfter";
const SILENCE = "PASS";
const MENTION = /\[([^\]\n]*)\]\(user:[^)\n]*\)|(?<!\w)@(\w+)/g;

const request = (hours: number): string =>
  `Nobody has written here for ${hours} hours. Get the talk going with one short message, in character and in the ` +
  `group's language, that picks up something from its earlier talk. If nothing there suits, write just ${SILENCE}.`;

/** Nobody is to be notified of small talk. */
function revise(answer: string): string {
  return choosesSilence(answer, SILENCE) ? "" : answer.replace(MENTION, "$1$2");
}

export class Silences {
  constructor(
    private readonly host: Pick<Host, "chat" | "plugin">,
    private readonly hours: GroupSetting<number>,
  ) {}

  #length(chat: Chat): number {
    return chat.setting(this.hours) * HOUR;
  }

  async noticeTalk(chat: Chat): Promise<void> {
    const key = String(chat.threadId);
    if ((await chat.timers.list()).some((timer) => timer.key === key && timer.at)) return;
    await chat.timers.set(key, { at: Date.now() + this.#length(chat), data: null });
  }

  /** For a changed setting, since the group may be silent already. */
  async lookNow(chat: Chat): Promise<void> {
    const heard = await lastHeard(chat.history);
    if (!heard) return;
    const { timers } = await this.host.chat(chat.id, heard.threadId);
    await timers.set(String(heard.threadId), { at: Date.now(), data: null });
  }

  async onTimer({ chat, startTurn }: TimerScope): Promise<TimerOutcome> {
    const heard = chat.setting(breakSilence) ? await lastHeard(chat.history) : undefined;
    // The topic of the last talk has a timer of its own.
    if (heard?.threadId !== chat.threadId) return {};
    if (heard.id <= ((await chat.storage.get<number>(OPENED_AFTER)) ?? 0)) return {};

    const now = Date.now();
    const [latest = heard] = await chat.history.list({ imported: false, limit: 1, newest: true });
    const dueAt = byDay(Math.max(now, latest.date + this.#length(chat)), chat.timezone);
    if (dueAt > now) return { next: { at: dueAt, data: null } };

    if (!(await this.host.plugin<FocusApi>("focus")?.isQuiet(chat.id))) {
      // Stored first: a crash may lose an opener, but must not bring a second.
      await chat.storage.set(OPENED_AFTER, heard.id);
      const hours = Math.round((now - heard.date) / HOUR);
      const reason = words[chat.locale].reason(hours);
      await startTurn({ kind: "unasked", sender: THE_GROUP, text: request(hours), reason, revise });
    }
    // Talk that came meanwhile found this timer still set, so it looks once more.
    return { next: { at: now + this.#length(chat), data: null } };
  }
}
