import { type AssistantMessage, type Completion, NO_USAGE, type ToolCall } from "../api/model.ts";
import { Requester, type TurnRequests } from "./requests.ts";
import type { Toolbox } from "./toolbox.ts";

const MAX_CALLS_PER_ROUND = 16;

export interface AgentTurn extends TurnRequests {
  toolbox: Pick<Toolbox, "specs" | "run">;
  maxRounds: number;
  onTools(): void;
  /** Whether a finished round is the last, so that the model is not asked again and the result is empty. */
  concludes?(round: AssistantMessage): boolean;
  /** Stores `rounds`. Awaited before any tool runs and after each one ends. */
  save(): Promise<void>;
}

async function runRound(turn: AgentTurn, round: AssistantMessage): Promise<void> {
  for (const call of round.calls.slice(MAX_CALLS_PER_ROUND)) {
    call.result = `Error: not run. A round may have at most ${MAX_CALLS_PER_ROUND} calls.`;
  }
  turn.rounds.push(round);
  turn.onTools();
  await turn.save();
  const run = async (call: ToolCall): Promise<void> => {
    call.result = await turn.toolbox.run(call, turn.signal);
    await turn.save();
  };
  await Promise.all(round.calls.slice(0, MAX_CALLS_PER_ROUND).map(run));
}

/**
 * Lets the model call tools for up to `maxRounds` rounds and then asks for the answer without them.
 * The result still has calls only if the model ignored that.
 */
export async function runAgent(turn: AgentTurn): Promise<Completion> {
  const requester = new Requester(turn);
  for (;;) {
    if (turn.rounds.slice(-1).some((round) => turn.concludes?.(round)))
      return { message: { role: "assistant", text: "", calls: [] }, usage: NO_USAGE, truncated: false };
    const last = turn.rounds.length >= turn.maxRounds;
    const completion = await requester.next(last);
    if (last || !completion.message.calls.length) return completion;
    await runRound(turn, completion.message);
  }
}
