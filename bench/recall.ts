// Evidence recall: the share of each question's labelled evidence that is recalled for it.
// Usage: npx tsx bench/recall.ts FOLDER_OR_FILE..., with conversations in LoCoMo's form.
import { recall } from "../plugins/memory/recall.ts";
import { oneLine } from "../src/plugin.ts";
import { filesIn, loadConversation, turnOf, withMemory } from "./recall-rig.ts";

const files = filesIn(process.argv.slice(2));
if (!files.length) throw new Error("Name a folder of conversations as JSON files.");

function report(name: string, results: { found: number; chars: number }[]) {
  const mean = (key: string) => results.reduce((sum, result) => sum + result[key], 0) / results.length;
  const figures = { evidenceRecall: Number(mean("found").toFixed(3)), recalledChars: Math.round(mean("chars")) };
  console.log(JSON.stringify({ name, questions: results.length, ...figures }));
}

await withMemory(async (memory) => {
  const all = [];
  for (const [n, file] of files.entries()) {
    const { chat, questions } = await loadConversation(memory, -1 - n, file);
    const results = [];
    for (const { text, wanted } of questions) {
      const page = (await recall(memory, turnOf(chat, text))) ?? "";
      const found = wanted.filter((evidence) => page.includes(`: ${oneLine(evidence)}`)).length / wanted.length;
      results.push({ found, chars: page.length });
    }
    report(file, results);
    all.push(...results);
  }
  report("all", all);
});
