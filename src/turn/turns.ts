import PQueue from "p-queue";
import type { BotIdentity } from "../api/channel.ts";
import type { TurnResult } from "../api/contract.ts";
import { NO_USAGE } from "../api/model.ts";
import type { Job } from "../inbox/job.ts";
import type { Store } from "../store/index.ts";
import type { Conversation } from "../store/outbox.ts";
import type { Question } from "./question.ts";
import { type TurnProgress, TurnRun } from "./run.ts";

export const FRESH_TURN: TurnProgress = { rounds: [], usage: NO_USAGE, standing: {} };

export interface TurnsParts {
  bot: BotIdentity;
  store: Store;
  concurrency: number;
  /** Ends running jobs, in whichever process they are. */
  interrupt(jobIds: number[]): void;
}

/** Starts and stops turns. A turn takes a global slot only when its conversation is ready for it. */
export class Turns {
  readonly #slots: PQueue;

  constructor(private readonly parts: TurnsParts) {
    this.#slots = new PQueue({ concurrency: parts.concurrency });
  }

  /** Runs the turn and stores its answer, or a notice. That finishes the job, unless it is a timer's. */
  async run(job: Job, question: Question): Promise<TurnResult> {
    const progress = job.progress<TurnProgress>() ?? structuredClone(FRESH_TURN);
    if (progress.result) return progress.result;
    const turn = new TurnRun(job, question, progress, this.parts.bot);
    return turn.run((work) => this.#slots.add(work, { signal: job.signal }));
  }

  /** Ends a conversation's running turn and drops the questions that the sender has queued. True if there were any. */
  async stop(conversation: Conversation, senderId: number): Promise<boolean> {
    const jobIds = await this.parts.store.inbox.stop(conversation, senderId);
    this.parts.interrupt(jobIds);
    return jobIds.length > 0;
  }
}
