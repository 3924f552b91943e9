// The model's own process. A crash in native code, or running out of memory, ends this one and not the bot.
import { describeError } from "../../../lib/errors.ts";
import type { FromWorker, Load, Question, ToWorker } from "../messages.ts";
import { Answerer, Overflow } from "./answerer.ts";
import { loadWeights } from "./load.ts";

const stops = new Map<number, AbortController>();
let answerer: Answerer;

function send(message: FromWorker): void {
  process.send?.(message);
}

async function load(what: Load): Promise<void> {
  try {
    const weights = await loadWeights(what);
    answerer = new Answerer(weights);
    send({ kind: "loaded", loaded: weights.loaded });
  } catch (error) {
    send({ kind: "unloadable", cause: describeError(error) });
  }
}

async function ask(id: number, question: Question): Promise<void> {
  const stop = new AbortController();
  stops.set(id, stop);
  try {
    const answer = await answerer.answer(question, stop.signal, (text) => send({ kind: "progress", id, text }));
    send({ kind: "answer", id, answer });
  } catch (error) {
    const isBadCall = error instanceof SyntaxError || /Validation/.test(Object(error).constructor.name);
    const failure = error instanceof Overflow ? "overflow" : isBadCall ? "garbled" : "transient";
    send({ kind: "failure", id, failure, cause: describeError(error) });
  } finally {
    stops.delete(id);
  }
}

process.title = "skald-model";
process.on("message", (message: ToWorker) => {
  if (message.kind === "load") void load(message.load);
  else if (message.kind === "ask") void ask(message.id, message.question);
  else stops.get(message.id)?.abort();
});
// However the bot ends, so does this. An orderly exit would wait for llama.cpp's threads.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
// A terminal sends these to both processes, and the bot lets its running turns finish.
for (const signal of ["SIGINT", "SIGHUP"]) process.on(signal, () => {});
