// A turn's requests, and what is given up when the model will not take one.
import { frameContext } from "../api/frames.ts";
import type { AssistantMessage, Completion, Model, ModelMessage, ToolSpec, UserMessage } from "../api/model.ts";
import { ModelError } from "../models/errors.ts";
import { totalTokens } from "../models/tokens.ts";
import { joinTalk } from "./prompt.ts";
import { fit, shrinkOlderRounds, sizeOf } from "./trimming.ts";

const MAX_SQUEEZES = 6;
const WITHHELD = "The call ran, but the model provider's content filter refused its result. Say so; do not repeat it.";

export interface Prompt {
  system: string;
  question: UserMessage;
}

export interface TurnRequests extends Prompt {
  model: Model;
  /** Gets what the first model's content filter refuses. */
  spare?: Model;
  /** The prompt without what plugins add, such as summaries and recall. Left out where they add nothing. */
  plain?: Prompt;
  /** One list for each entry of the chat's history, so that an entry stays or goes whole. */
  history: ModelMessage[][];
  toolbox: { readonly specs: ToolSpec[] };
  /** Past this many tokens in the turn's own rounds, the older results shrink. */
  roundTokens: number;
  /** The rounds so far: empty, or those saved before a crash. The loop adds to it. */
  rounds: AssistantMessage[];
  signal: AbortSignal;
  /** Gets the answer so far. It may turn out to be a plan, in which case `onTools` follows. "" takes it back. */
  onText(text: string): void;
  /** Whether the model may have nothing to add to the rounds so far. */
  mayEndOn?(rounds: AssistantMessage[]): boolean;
  /** The request passed only without `history`. Unless `isCertain`, that may have been chance. */
  onHistoryRefused?(isCertain: boolean): void;
}

/** Who is asked, and with how much. */
interface Attempt {
  model: Model;
  prompt: Prompt;
  history: ModelMessage[][];
  /** Without the pictures and the newest tool results. */
  withholds?: boolean;
}

function withoutPictures(question: UserMessage): UserMessage {
  if (!question.pictures?.length) return question;
  const note = frameContext("This model cannot see the attached picture. Say so if it matters.");
  return { role: "user", text: `${question.text}\n${note}` };
}

function withheld(round: AssistantMessage): AssistantMessage {
  return { ...round, calls: round.calls.map((call) => ({ ...call, result: WITHHELD })) };
}

/** A refusal in unknown words may be a filter's too. It is followed up only where it cost nothing. */
function mayBeForContent(error: unknown): error is ModelError {
  return error instanceof ModelError && (error.failure === "filtered" || (error.failure === "refused" && !error.usage));
}

export class Requester {
  /** What last worked, which the rest of the turn keeps to. */
  #current: Attempt;
  #hasPassed = false;
  #hasSpoken = false;
  #isBlind = false;
  #budget: number | undefined;
  #squeezes = 0;

  constructor(private readonly turn: TurnRequests) {
    this.#current = { model: turn.model, prompt: turn, history: turn.history };
  }

  async next(forbidTools: boolean): Promise<Completion> {
    try {
      return await this.#fitted(this.#current, forbidTools);
    } catch (error) {
      if (!mayBeForContent(error)) throw error;
      return this.#retreat(error, forbidTools);
    }
  }

  /** Filters judge the whole prompt and name no part of it, so the parts are left out in turn. */
  *#retreats({ failure }: ModelError): Generator<Attempt> {
    const { plain, spare, rounds, question } = this.turn;
    const current = this.#current;
    // Once a request has passed, only what the tools have added since can be at fault.
    if (!this.#hasPassed && plain) yield { ...current, prompt: plain };
    const bare = this.#hasPassed ? current : { ...current, prompt: plain ?? current.prompt, history: [] };
    if (bare.history.length < current.history.length) yield bare;
    if (failure !== "filtered") return;
    if (spare && spare !== current.model) yield { ...current, model: spare };
    if (rounds.length || (question.pictures?.length && !this.#isBlind)) yield { ...bare, withholds: true };
  }

  async #retreat(refusal: ModelError, forbidTools: boolean): Promise<Completion> {
    const { turn } = this;
    // A filter that stops an answer half way has judged that answer, and the next one differs anyway.
    const isCertain = refusal.failure === "filtered" && !this.#hasSpoken;
    for (const attempt of this.#retreats(refusal)) {
      const completion = await this.#fitted(attempt, forbidTools).catch((error: unknown) => {
        const isSpareFailing = error instanceof ModelError && attempt.model !== this.#current.model;
        if (!mayBeForContent(error) && !isSpareFailing) throw error;
      });
      if (!completion) continue;
      if (attempt.withholds) {
        // For good, or the results would enter the history and fail the turns to come.
        turn.rounds.push(...turn.rounds.splice(-1).map(withheld));
        this.#isBlind = true;
      } else if (attempt.history.length < this.#current.history.length) turn.onHistoryRefused?.(isCertain);
      this.#current = { ...attempt, withholds: false };
      return completion;
    }
    throw refusal;
  }

  /** Gives up context or pictures where the model has no room for them. */
  async #fitted({ model, prompt, history, withholds }: Attempt, forbidTools: boolean): Promise<Completion> {
    const { toolbox, roundTokens, signal } = this.turn;
    const rounds = this.turn.rounds.map((round, at, all) =>
      withholds && at === all.length - 1 ? withheld(round) : round,
    );
    const whole = { history, rounds: shrinkOlderRounds(rounds, totalTokens(rounds) - roundTokens) };
    const onText = (text: string): void => {
      this.#hasSpoken ||= text !== "";
      this.turn.onText(text);
    };
    const mayBeEmpty = this.turn.mayEndOn?.(rounds);
    for (;;) {
      const question = this.#isBlind || withholds ? withoutPictures(prompt.question) : prompt.question;
      const sent = this.#budget === undefined ? whole : fit(whole, this.#budget);
      const messages = [...joinTalk(sent.history.flat()), question, ...sent.rounds];
      try {
        const request = {
          system: prompt.system,
          messages,
          tools: toolbox.specs,
          forbidTools,
          mayBeEmpty,
          signal,
          onText,
        };
        const completion = await model.complete(request);
        this.#hasPassed = true;
        return completion;
      } catch (error) {
        const failure = error instanceof ModelError && error.failure;
        const size = sizeOf(sent);
        const canShrink = this.#squeezes < MAX_SQUEEZES && sizeOf(fit(whole, size / 2)) < size;
        if (failure === "overflow" && canShrink) {
          this.#budget = size / 2;
          this.#squeezes++;
        } else if ((failure === "refused" || failure === "overflow") && question.pictures?.length) {
          // Servers word their refusal of pictures in too many ways to list.
          this.#isBlind = true;
          // What was given up to make room for them may fit now.
          this.#budget = undefined;
          this.#squeezes = 0;
        } else throw error;
      }
    }
  }
}
