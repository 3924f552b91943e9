// "Quiz us on rivers": the model writes a question, the group votes, and a timer gives the answer. /scores keeps count.
import { changeStored, definePlugin, defineTexts, defineTool, isErased, SECOND, setting, z } from "skald-bot/plugin";

/** @import { Chat } from "skald-bot/plugin" */
/** @typedef {{ pollId: number, memberId: number, name: string, at: number }} Point */

const POINTS_KEPT = 2000;
const NAMES_SHOWN = 10;
const Round = z.object({ pollId: z.number(), right: z.number() });

const texts = defineTexts({
  en: { answer: "The answer: ", right: "Got it right: ", nobody: "nobody", noScores: "Nobody has scored yet." },
  "zh-CN": { answer: "答案：", right: "答对的：", nobody: "没有人", noScores: "还没有人得分。" },
});

/** @type {(chat: Chat, revise: (points: Point[]) => Point[]) => Promise<unknown>} */
const changePoints = (chat, revise) =>
  changeStored(chat, "board", { points: [] }, (board) => Object.assign(board, { points: revise(board.points) }));

/** @param {Point[]} points */
function ranking(points) {
  const players = new Map();
  for (const { memberId, name } of points)
    players.set(memberId, { name, score: (players.get(memberId)?.score ?? 0) + 1 });
  const best = [...players.values()].sort((one, other) => other.score - one.score).slice(0, NAMES_SHOWN);
  return best.map(({ name, score }) => `${score} · ${name}`).join("\n");
}

export default definePlugin({
  name: "quiz",
  config: { QUIZ_SECONDS: setting.seconds().default(60).describe("How long a quiz question stays open.") },
  setup: ({ config }) => ({
    tools: [
      defineTool({
        name: "ask_quiz",
        description: "Post a quiz question as a poll. The answer is revealed later: do not give it away.",
        parameters: z.object({ question: z.string(), answer: z.string(), wrong: z.array(z.string()).min(1).max(5) }),
        offered: (chat) => chat.kind === "group" && chat.can("poll"),
        gesture: true,
        async run({ question, answer, wrong }, turn) {
          const right = Math.floor(Math.random() * (wrong.length + 1));
          const poll = await turn.chat.polls.send({ question, options: wrong.toSpliced(right, 0, answer) });
          const at = Date.now() + config.QUIZ_SECONDS * SECOND;
          await turn.chat.timers.set(`round ${poll.id}`, { at, data: { pollId: poll.id, right } });
          turn.end();
          return "The question is in the chat.";
        },
      }),
    ],

    async onTimer({ data, at }, { chat }) {
      const { pollId, right } = Round.parse(data);
      const poll = await chat.polls.close(pollId);
      if (!poll) return;
      const winners = poll.chosenBy[right] ?? [];
      const won = winners.map(({ id, name }) => ({ pollId, memberId: id, name, at }));
      // After a crash this runs again, so it replaces the round's points and never adds to them.
      await changePoints(chat, (all) => [...all.filter((old) => old.pollId !== pollId), ...won].slice(-POINTS_KEPT));

      const words = texts[chat.locale];
      const names = winners.slice(0, NAMES_SHOWN).map(({ name }) => name);
      const more = winners.length > NAMES_SHOWN ? ` +${winners.length - NAMES_SHOWN}` : "";
      const text = `${words.answer}${poll.options[right]}\n${words.right}${names.join(", ") || words.nobody}${more}`;
      return { say: { text, inert: true }, replyTo: poll.messageId };
    },

    commands: [
      {
        name: "scores",
        description: { en: "The quiz's best players", "zh-CN": "答题排行榜" },
        async run({ chat }) {
          /** @type {{ points: Point[] } | undefined} */
          const board = await chat.storage.get("board");
          return { text: ranking(board?.points ?? []) || texts[chat.locale].noScores, inert: true };
        },
      },
    ],

    async onErase(erasure, chat) {
      await changePoints(chat, (all) => all.filter((point) => !isErased(erasure, point)));
    },
  }),
});
