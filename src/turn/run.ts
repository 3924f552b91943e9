import PQueue from "p-queue";
import { runAgent } from "../agent/loop.ts";
import { withShortResults } from "../agent/trimming.ts";
import type { TurnResult } from "../api/contract.ts";
import { withoutFrames } from "../api/frames.ts";
import { type AssistantMessage, addUsage, type Completion, type Model, type Usage } from "../api/model.ts";
import { Unavailable } from "../api/unavailable.ts";
import type { Alerts } from "../chats/alerts.ts";
import { budgetDay } from "../chats/caps.ts";
import type { Models } from "../chats/models.ts";
import { currencyOf } from "../chats/prices.ts";
import { MODEL_KEY } from "../chats/secrets.ts";
import { type Job, Stopped } from "../inbox/job.ts";
import type { Slot } from "../lib/fair-slots.ts";
import type { Store } from "../store/index.ts";
import type { Trace } from "../store/traces.ts";
import type { DisplayNeeds, Placeholder } from "./display.ts";
import { type Display, quietDisplay } from "./display.ts";
import { answered, type Ending, unanswered } from "./ending.ts";
import { GuestDisplay } from "./guest-display.ts";
import { modelTexts } from "./model-texts.ts";
import type { TurnPluginsNeeds } from "./plugins.ts";
import { TurnPlugins } from "./plugins.ts";
import { Preview } from "./preview.ts";
import { loadPrompts } from "./prompts.ts";
import { isAwaited, type Question } from "./question.ts";
import { leaveWindow, type RefusedWindow } from "./window.ts";

/** What a turn saves as it goes, so that it can resume after a crash. */
export interface TurnProgress {
  rounds: AssistantMessage[];
  usage: Usage;
  /** Under this name in stored turns. */
  standing: Placeholder;
  /** Set once the turn is over, where its job goes on. */
  result?: TurnResult;
}

export interface TurnNeeds extends DisplayNeeds, TurnPluginsNeeds {
  store: Store;
  models: Models;
  alerts: Alerts;
  onTurn(trace: Trace): void;
}

/** One run of one turn: from the prompt to the stored answer. */
export class TurnRun {
  readonly #plugins: TurnPlugins;
  readonly #began = performance.now();
  readonly #display: Display;
  /** One after another, so that an older state never lands on a newer one. */
  #saves: PQueue | undefined;
  #isPreviewing = false;
  #refusedWindow: RefusedWindow | undefined;
  /** The round whose words are the answer, since the model wrote none after it. */
  #answering: AssistantMessage | undefined;

  constructor(
    private readonly needs: TurnNeeds,
    private readonly job: Job,
    private readonly question: Question,
    private readonly progress: TurnProgress,
  ) {
    this.#plugins = new TurnPlugins(needs, job, question);
    const { kind, queryId, messageId: replyTo } = question;
    const options = { turnId: job.id, replyTo, placeholder: progress.standing, save: () => this.#save() };
    if (queryId) this.#display = new GuestDisplay(needs, job.conversation, queryId, options);
    else
      this.#display =
        kind === "unasked" || question.quiet
          ? quietDisplay(needs, job.conversation, options)
          : new Preview(needs, job.conversation, options);
  }

  async run(inSlot: (work: (slot: Slot) => Promise<Completion>) => Promise<Completion>): Promise<TurnResult> {
    let ending: Ending;
    try {
      ending = await this.#presented(await inSlot((slot) => this.#think(slot)));
    } catch (error) {
      ending = unanswered(this.job, this.question, error);
      if (error instanceof Unavailable && ending.outcome === "failed") this.#plugins.notes.push(error.message);
    } finally {
      await this.#display.close();
    }
    const { conversation } = this.job;
    if (conversation.ownerId && ending.outcome === "failed" && ending.shown) {
      await this.needs.alerts.notAnswered(conversation, this.question.sender, ending.shown.text);
      ending.shown = undefined;
    }
    const trace = this.#trace(ending);
    const answer = ending.outcome === "failed" ? "" : (ending.kept?.text ?? "");
    const result = { outcome: ending.outcome, answer, retryAt: ending.notice?.until };
    if (isAwaited(this.question)) await this.job.finish((store) => this.#record(store, ending, trace));
    else {
      await this.job.write(async (store) => {
        await this.#record(store, ending, trace);
        await this.job.saveProgress({ ...this.progress, result }, store);
      });
    }

    this.needs.onTurn(trace);
    const { notes: _, ...facts } = trace;
    const line = { chat: conversation.chatId, user: this.question.sender.id, ...facts };
    if (ending.cause) this.needs.log.warn({ ...line, err: ending.cause }, "turn");
    else this.needs.log.info(line, "turn");
    await this.needs.models.reportFailure(conversation, ending.cause);
    this.#plugins.afterTurn(result);
    return result;
  }

  #save(): Promise<void> {
    this.#saves ??= new PQueue({ concurrency: 1 });
    return this.#saves.add(() => this.job.saveProgress(this.progress));
  }

  async #think(slot: Slot): Promise<Completion> {
    const { job, question, progress } = this;
    const { conversation, signal } = job;
    const { config, locale } = conversation;
    const { models } = this.needs;
    const payer =
      question.kind === "unasked"
        ? { background: true, slot }
        : { userId: question.sender.id, background: job.isBackground, slot };
    const model = models.for(conversation, payer);
    const spare = models.spare(conversation, payer);
    const display = this.#display;
    display.begin();
    const toolbox = this.#plugins.toolbox();
    const maxTokens = models.historyTokens(conversation);
    const withTools = toolbox.specs.length > 0;
    const { window, ...prompts } = await loadPrompts(this.needs, job, question, this.#plugins, {
      withTools,
      maxTokens,
    });
    return runAgent({
      model: this.#counting(model),
      spare: spare && this.#counting(spare),
      ...prompts,
      history: window.messages,
      onHistoryRefused: (isCertain) => {
        this.#refusedWindow = { end: window.end, isCertain };
        this.#plugins.notes.push(modelTexts[locale].withoutTalk);
      },
      toolbox,
      maxRounds: config.AGENT_MAX_ROUNDS,
      roundTokens: 2 * maxTokens,
      rounds: progress.rounds,
      signal,
      onText: (text) => config.STREAM_ENABLED && this.#preview(text),
      mayEndOn: (rounds) => this.#plugins.gestures.sufficeIn(rounds),
      concludes: (round) => this.#plugins.gestures.conclude(round),
      onTools: () => display.status(),
      save: () => {
        display.tools?.(progress.rounds.flatMap(({ calls }) => calls.map(this.#plugins.meant)));
        return this.#save();
      },
    });
  }

  /** Half an answer must not stand as if it were whole while the model is asked again. */
  #preview(text: string): void {
    if (text) this.#display.text(withoutFrames(text));
    else if (this.#isPreviewing) this.#display.status();
    this.#isPreviewing = text !== "";
  }

  #counting(model: Model): Model {
    return {
      complete: async (request) => {
        const completion = await model.complete(request);
        this.progress.usage = addUsage(this.progress.usage, completion.usage);
        return completion;
      },
    };
  }

  async #presented(completion: Completion): Promise<Ending> {
    const { gestures } = this.#plugins;
    const { rounds } = this.progress;
    const { text, calls } = completion.message;
    this.#answering = text.trim() || calls.length ? undefined : gestures.withUnsaidWords(rounds);
    const message = this.#answering
      ? { role: "assistant" as const, text: this.#answering.text, calls }
      : completion.message;
    const ending = answered(
      this.job.conversation,
      this.question,
      { ...completion, message },
      gestures.sufficeIn(rounds),
    );
    const { shown } = ending;
    const parts = shown && (await this.#plugins.present(shown.text));
    // A shutdown must not cost the answer that has been paid for.
    if (this.job.signal.reason instanceof Stopped) throw this.job.signal.reason;
    return shown && parts ? { ...ending, shown: { ...shown, parts } } : ending;
  }

  #trace({ outcome, shown }: Ending): Trace {
    const { rounds, usage } = this.progress;
    const { config, secrets } = this.job.conversation;
    return {
      reason: this.question.reason,
      outcome: outcome === "answered" && !shown ? "silent" : outcome,
      rounds: rounds.length,
      tools: rounds.flatMap((round) => round.calls.map((call) => this.#plugins.meant(call).name)),
      usage,
      currency: usage.cost === undefined ? undefined : currencyOf(config, secrets.has(MODEL_KEY)),
      ms: Math.round(performance.now() - this.#began),
      notes: this.#plugins.notes,
    };
  }

  async #record(store: Store, { kept, shown, notice }: Ending, trace: Trace): Promise<void> {
    const { conversation, id: turnId } = this.job;
    const { chatId, threadId, profile } = conversation;
    const { rounds } = this.progress;
    const { kind, messageId, sender: asker } = this.question;
    let entryId: number | undefined;
    if (kind !== "guest" && (kept || rounds.length)) {
      const sender = { id: profile.bot.id, name: profile.bot.name, kind: "bot" } as const;
      // The history would otherwise have the answer twice.
      const step = (round: AssistantMessage) =>
        withShortResults(round === this.#answering ? { ...round, text: "" } : round);
      const steps = rounds.length ? rounds.map(step) : undefined;
      const said = { sender, date: Date.now(), text: "", ...kept, rounds: steps, askedBy: asker.id || undefined };
      entryId = (await store.history.put({ chatId, threadId, role: "assistant", ...said })).id;
    }
    if (this.#refusedWindow) await leaveWindow(store, conversation, this.#refusedWindow);
    if (kind !== "guest") await store.traces.add({ id: turnId, chatId, messageId }, trace);
    // Guests share one chat here, but each is somewhere else.
    const isNews =
      !notice || !shown || kind === "guest" || (await store.limits.once(notice.key, notice.until - Date.now()));
    await this.#display.conclude(isNews && shown ? { ...shown, entryId } : undefined, store);
    // A model can make up any number of names.
    const tools = trace.tools.filter((name) => this.#plugins.offers(name)).map((name) => `tool:${name}`);
    // Last, since every other turn waits for these rows until the commit.
    await store.counts.add(budgetDay(conversation.config.TIMEZONE), chatId, [`turn:${trace.outcome}`, ...tools]);
  }
}
