import type { Chat, Mask } from "skald-bot/plugin";
import { isLikeLabel, Labels } from "./labels.ts";
import type { Roster } from "./roster.ts";
import { type Token, tokensOf, wordsOf } from "./tokens.ts";

const STRANGER = { en: "someone", "zh-CN": "某人" };
/** Where the prompt names people who need not be members, such as a forward's author or an admin who never wrote. */
const NAMING =
  /(?:<msg |<quote |\bforwarded_from=|\busername=)"([^"\n]*)"|(?<=" )(?:user|channel)=-?(\d+)|^id=-?(\d{5,} "(?:[^"\\\n]|\\.)*"(?: @\S+)?)/dgm;

/** The offsets of the tokens in such places. */
function namedIn(text: string): Set<number> {
  const starts = new Set<number>();
  for (const { indices = [] } of text.matchAll(NAMING)) {
    const [start = 0, end = 0] = indices.slice(1).find(Boolean) ?? [];
    for (const token of tokensOf(text.slice(start, end))) starts.add(start + token.start);
  }
  return starts;
}

/** Each word of a name gets a label, so that "Ana" is still seen to be a part of "Ana Lima". */
export function maskOf(roster: Roster, key: string, { bot, locale }: Pick<Chat, "bot" | "locale">): Mask {
  const labels = new Labels(key, STRANGER[locale]);
  // The bot must know when it is meant.
  const own = [bot.name, bot.username].filter((name) => !isLikeLabel(name));

  function* namesIn(text: string): Generator<Token[]> {
    const [tokens, named] = [tokensOf(text), namedIn(text)];
    let [at, ownEnd] = [0, 0];
    for (let token = tokens[0]; token; token = tokens[at]) {
      const { start, end } = token;
      for (const name of own) if (text.startsWith(name, start)) ownEnd = Math.max(ownEnd, start + name.length);
      let length = roster.lengthAt(text, tokens, at);
      if (named.has(start) || isLikeLabel(text.slice(start, end))) length ||= 1;
      while (named.has(start) && tokens[at + length]?.continues) length++;
      const name = tokens.slice(at, at + length);
      if (name.some((part) => part.end > ownEnd)) yield name;
      at += length || 1;
    }
  }

  return {
    hide(text) {
      let [hidden, done] = ["", 0];
      for (const name of namesIn(text)) {
        for (const word of wordsOf(name)) {
          const [start, end] = [word[0]?.start ?? 0, word.at(-1)?.end ?? 0];
          hidden += text.slice(done, start) + labels.of(text.slice(start, end));
          done = end;
        }
      }
      return hidden + text.slice(done);
    },
    reveal: (text, isUnfinished) => labels.reveal(text, isUnfinished),
  };
}
