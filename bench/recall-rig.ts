// The memory plugin in this process, on a fresh database. It takes MEMORY_*, OPENVIKING_* and the like from the environment.
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { memory as plugin } from "../plugins/memory/index.ts";
import { Memory } from "../plugins/memory/memory.ts";
import { Viking } from "../plugins/memory/viking/index.ts";
import { ChatSync } from "../plugins/memory/viking/sync.ts";
import { withApp } from "../src/app/index.ts";
import { loadSetup } from "../src/app/setup.ts";
import { readSources } from "../src/config/load.ts";

const PASSED_ON = /^(MEMORY_|OPENVIKING_|HF_|MODELS_DIR$|DATA_DIR$|DATABASE_URL$)/;
const ADVERSARIAL = 5;
const ASKER = { id: 403, name: "Asker", kind: "user" };
const stopping = new AbortController();
const { signal } = stopping;

export async function withMemory(work: (memory: Memory) => Promise<void>) {
  const dir = mkdtempSync(join(tmpdir(), "skald-bench-"));
  const passed = Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name)));
  const unlimited = { GROUP_ACCESS: "open", GROUP_DAILY_TOKENS: "0", TOTAL_DAILY_TOKENS: "0" };
  const env = { DATA_DIR: dir, ...passed, ...unlimited, TIMEZONE: "UTC" };
  const setup = await loadSetup(() => readSources({ env, cwd: dir }), { output: process.stderr, quiet: true });
  try {
    await withApp(setup, (app) => {
      const memory = new Memory(app.hostFor(plugin), signal);
      if (passed.OPENVIKING_URL) memory.server = new Viking(memory, passed.OPENVIKING_URL);
      return work(memory);
    });
  } finally {
    stopping.abort();
    rmSync(dir, { recursive: true });
  }
}

export const turnOf = (chat, text: string, speaker = ASKER) => ({
  kind: "asked",
  chat,
  speaker,
  signal,
  text,
  note() {},
});

/** Does at once what the bot does in the background. */
export async function indexed(memory: Memory, chat) {
  await memory.messages.fill(chat);
  const sync = memory.server && new ChatSync(memory, memory.server.accounts, chat);
  while (sync && (await sync.step(signal)) === "more");
  for (let outcome = await memory.meaning?.step({ chat, signal }); outcome?.next; ) {
    if (outcome.next.at > Date.now()) throw new Error("The vectors could not be made.");
    outcome = await memory.meaning.step({ chat, signal });
  }
}

/** The JSON files that are named, and those in the folders that are. */
export function filesIn(paths: string[]) {
  const within = (folder: string) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  const files = paths.flatMap((path) => (statSync(path).isDirectory() ? within(path).sort() : path));
  return files.filter((file) => file.endsWith(".json"));
}

/** Loads a conversation in LoCoMo's form into a chat, and gives its questions with the texts of their evidence. */
export async function loadConversation(memory: Memory, chatId: number, file: string) {
  const conversation = JSON.parse(readFileSync(file, "utf8"));
  const [senders, said, entries] = [new Map(), new Map(), []];
  for (let n = 1; conversation[`session_${n}`]; n++) {
    const start = Date.parse(`${conversation[`session_${n}_date_time`].replace(/(.+) on (.+),(.+)/, "$2$3 $1")} UTC`);
    for (const [at, turn] of conversation[`session_${n}`].entries()) {
      // Sets of more than two speakers put the name before the text, and some put a tag after it.
      const whole = conversation.tagged ? turn.text.replace(/ \w+$/, "") : turn.text;
      const [name, text] = conversation.named ? /^(.+?): (.*)$/s.exec(whole).slice(1) : [turn.speaker, whole];
      // As long as real ids, since they take room.
      if (!senders.has(name)) senders.set(name, { id: 5_100_000_000 + senders.size, name, kind: "user" });
      entries.push({ threadId: 0, role: "user", sender: senders.get(name), text, date: start + at * 20_000 });
      said.set(turn.dia_id, text);
    }
  }
  const chat = await memory.host.chat(chatId);
  await chat.history.import(entries);
  await indexed(memory, chat);
  const questions = conversation.qa.flatMap(({ question, evidence = [], category }) => {
    const wanted = evidence.flatMap((ids) => ids.split(/[;\s]+/)).flatMap((id) => said.get(id) || []);
    return category === ADVERSARIAL || !wanted.length ? [] : { text: question, wanted };
  });
  return { chat, questions };
}
