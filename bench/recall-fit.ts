// Fits the ranking's weights, so that each question's evidence is likeliest among its candidates.
// Usage: npx tsx bench/recall-fit.ts WEIGHT,WEIGHT,... FOLDER_OR_FILE... The other weights stay. Files count alike.
import { olderTalk, searchFor } from "../plugins/memory/recall.ts";
import { logOddsOf, weightsFor } from "../plugins/memory/search/features.ts";
import { candidatesFor } from "../plugins/memory/search/messages.ts";
import { questionOf } from "../plugins/memory/search/question.ts";
import { filesIn, loadConversation, turnOf, withMemory } from "./recall-rig.ts";

const [STEPS, RATE, MOMENTUM] = [200, 0.15, 0.9];
const ALL = Object.keys(weightsFor({}));
const names = process.argv[2]?.split(",") ?? [];
const files = filesIn(process.argv.slice(3));
if (!files.length || names.some((name) => !ALL.includes(name)))
  throw new Error(`Name some of ${ALL}, and a folder of conversations.`);

const cases = [];
await withMemory(async (memory) => {
  for (const [n, file] of files.entries()) {
    const { chat, questions } = await loadConversation(memory, -1 - n, file);
    for (const { text, wanted } of questions) {
      const turn = turnOf(chat, text);
      const { talk } = await searchFor(memory, turn, await questionOf(turn), await olderTalk(turn));
      const fixed = { ...weightsFor(talk[1].likeness), ...Object.fromEntries(names.map((name) => [name, 0])) };
      const rows = (await candidatesFor(chat, ...talk)).map(([entry, features]) => ({
        values: Float64Array.from(names, (name) => features[name]),
        offset: logOddsOf(features, fixed),
        worth: Number(wanted.includes(entry.text)) / wanted.length / questions.length,
      }));
      cases.push(rows);
    }
  }
});

/** Of the log likelihood. */
function gradientAt(weights: number[]) {
  const gradient = names.map(() => 0);
  for (const rows of cases) {
    const odds = rows.map(({ values, offset }) =>
      Math.exp(values.reduce((sum, x, at) => sum + x * weights[at], offset)),
    );
    const scale = rows.reduce((sum, { worth }) => sum + worth, 0) / odds.reduce((sum, one) => sum + one, 0);
    rows.forEach(({ values, worth }, row) => {
      for (let at = 0; at < values.length; at++) gradient[at] += (worth - scale * odds[row]) * values[at];
    });
  }
  return gradient;
}

// Adam, since the features differ in scale.
const [weights, means, squares] = [0, 0, 0].map((start) => names.map(() => start));
for (let step = 1; step <= STEPS; step++) {
  for (const [at, slope] of gradientAt(weights).entries()) {
    means[at] = MOMENTUM * means[at] + (1 - MOMENTUM) * slope;
    squares[at] += (slope ** 2 - squares[at]) / Math.min(step, 20);
    weights[at] += (RATE * (1 - step / STEPS) * means[at]) / (Math.sqrt(squares[at]) || 1);
  }
}
console.log(JSON.stringify(Object.fromEntries(names.map((name, at) => [name, Number(weights[at].toFixed(2))]))));
