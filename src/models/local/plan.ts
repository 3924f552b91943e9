// How much of the machine a model may take.
import { SetupError } from "../../lib/errors.ts";
import { sizeInWords } from "../../lib/on-request/progress.ts";

/** Room for the system prompt, the tools, recall and the answer. */
const PREAMBLE_AND_ANSWER = 4096;
/** Less would leave no room for talk. */
const SMALLEST_WINDOW = 6144;
const WINDOW_STEP = 2048;
/** For the system, the bot and the runtime's own code. */
const RESERVED_BYTES = 500e6;
/** On a CPU the second adds no speed, but it keeps a summary from pushing a chat's prompt out of the cache. */
const MOST_TURNS = { cpu: 2, gpu: 4 };

export interface Plan {
  /** The tokens of one prompt and its answer. */
  window: number;
  /** How many run at once, each with a window of its own. */
  turns: number;
}

export interface Facts {
  name: string;
  /** The longest window that the model was trained for. */
  trained: number;
  historyTokens: number;
  hasGpu: boolean;
  memory: { total: number; free: number };
  bytesFor(plan: Plan): number;
}

/** The least that works if it can fit at all. Then a longer window, and then more turns, within half of the memory. */
export function planFor({ name, trained, historyTokens, hasGpu, memory, bytesFor }: Facts): Plan {
  const plan = { window: Math.min(trained, SMALLEST_WINDOW), turns: 1 };
  const least = bytesFor(plan) + RESERVED_BYTES;
  if (least > memory.total)
    throw new SetupError(
      `Too little memory for ${name}: it needs ${sizeInWords(least)}, and there is ${sizeInWords(memory.total)}. ` +
        "Choose a smaller LLM_MODEL, or a hosted one.",
    );
  const fits = (more: Partial<Plan>): boolean =>
    bytesFor({ ...plan, ...more }) <= Math.min(memory.total / 2, memory.free);
  const wanted = Math.min(trained, Math.ceil((historyTokens + PREAMBLE_AND_ANSWER) / WINDOW_STEP) * WINDOW_STEP);
  while (plan.window < wanted) {
    const window = Math.min(wanted, plan.window + WINDOW_STEP);
    if (!fits({ window })) return plan;
    plan.window = window;
  }
  while (plan.turns < MOST_TURNS[hasGpu ? "gpu" : "cpu"] && fits({ turns: plan.turns + 1 })) plan.turns++;
  return plan;
}

/** The share of a window that is left for the history. */
export function historyIn(window: number): number {
  return Math.max(window - PREAMBLE_AND_ANSWER, Math.floor(window / 4));
}
