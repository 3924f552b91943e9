import { frameContext } from "../api/frames.ts";
import type { AssistantMessage, Completion, Model, ModelMessage, ToolCall, UserMessage } from "../api/model.ts";
import { ModelError } from "../models/errors.ts";
import { totalTokens } from "../models/tokens.ts";
import { joinTalk } from "./prompt.ts";
import type { Toolbox } from "./toolbox.ts";
import { fit, shrinkOlderRounds, sizeOf } from "./trimming.ts";

const MAX_CALLS_PER_ROUND = 16;
const MAX_SQUEEZES = 6;

export interface AgentTurn {
  model: Model;
  system: string;
  /** One list for each entry of the chat's history, so that an entry stays or goes whole. */
  history: ModelMessage[][];
  question: UserMessage;
  toolbox: Pick<Toolbox, "specs" | "run">;
  maxRounds: number;
  /** Past this many tokens in the turn's own rounds, the older results shrink. */
  roundTokens: number;
  /** The rounds so far: empty, or those saved before a crash. The loop adds to it. */
  rounds: AssistantMessage[];
  signal: AbortSignal;
  /** Gets the answer so far. It may turn out to be a plan, in which case `onTools` follows. */
  onText(text: string): void;
  onTools(): void;
  /** Stores `rounds`. Awaited before any tool runs and after each one ends. */
  save(): Promise<void>;
}

function withoutPictures({ text }: UserMessage): UserMessage {
  return {
    role: "user",
    text: `${text}\n${frameContext("This model cannot see the attached picture. Say so if it matters.")}`,
  };
}

/** Returns a function that makes the turn's next request, giving up pictures or context where the model demands it. */
function requester(turn: AgentTurn): (forbidTools: boolean) => Promise<Completion> {
  const { model, system, history, signal, onText } = turn;
  let { question } = turn;
  let budget: number | undefined;
  let squeezes = 0;
  return async (forbidTools) => {
    for (;;) {
      const whole = { history, rounds: shrinkOlderRounds(turn.rounds, totalTokens(turn.rounds) - turn.roundTokens) };
      const sent = budget === undefined ? whole : fit(whole, budget);
      const messages = [...joinTalk(sent.history.flat()), question, ...sent.rounds];
      try {
        return await model.complete({ system, messages, tools: turn.toolbox.specs, forbidTools, signal, onText });
      } catch (error) {
        const failure = error instanceof ModelError && error.failure;
        const size = sizeOf(sent);
        const canShrink = squeezes < MAX_SQUEEZES && sizeOf(fit(whole, size / 2)) < size;
        if (failure === "overflow" && canShrink) {
          budget = size / 2;
          squeezes++;
        } else if ((failure === "refused" || failure === "overflow") && question.pictures?.length) {
          // Servers word their refusal of pictures in too many ways to list.
          question = withoutPictures(question);
          // What was given up to make room for them may fit now.
          budget = undefined;
          squeezes = 0;
        } else throw error;
      }
    }
  };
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
  const request = requester(turn);
  for (;;) {
    const last = turn.rounds.length >= turn.maxRounds;
    const completion = await request(last);
    if (last || !completion.message.calls.length) return completion;
    await runRound(turn, completion.message);
  }
}
