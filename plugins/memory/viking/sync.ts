// Brings one chat's account in line with our record, a step at a time. Every step is safe to repeat.
import type { Chat } from "skald-bot/plugin";
import { isOn } from "../config.ts";
import type { Memory } from "../memory.ts";
import { Ledger, OLD_ACCOUNT, UNSURE } from "../store/ledger.ts";
import type { Accounts } from "./accounts.ts";
import { queueChunks, sendChunks, unsentEntries } from "./chunks.ts";
import { type Client, usageOf, VikingError } from "./client.ts";
import { type Copy, removeCopy, wantedCopies } from "./copies.ts";

const COPIES_PER_STEP = 10;
const MAX_COUNTED = 1000;

/** "later": what is left waits for a task of the server's, or for the budget. */
export type Progress = "done" | "more" | "later";

export class ChatSync {
  readonly #ledger: Ledger;
  /** Otherwise only changes to what the server already has are sent, so that erasing still reaches it. */
  readonly #sendsNews: boolean;

  constructor(
    private readonly memory: Memory,
    private readonly accounts: Accounts,
    private readonly chat: Chat,
  ) {
    this.#ledger = new Ledger(memory.db, chat.id);
    this.#sendsNews = chat.sponsored && isOn(chat);
  }

  async #differences(): Promise<{ unwanted: string[]; unsent: [string, Copy][]; held: Map<string, string> }> {
    const [wanted, held] = await Promise.all([wantedCopies(this.memory, this.chat), this.#ledger.copies()]);
    return {
      unwanted: [...held.keys()].filter((uri) => !wanted.has(uri)),
      unsent: [...wanted].filter(
        ([uri, { version }]) => held.get(uri) !== version && (this.#sendsNews || held.has(uri)),
      ),
      held,
    };
  }

  /** How many items wait. Of messages, up to a thousand are counted. */
  async backlog(): Promise<number> {
    const { unwanted, unsent } = await this.#differences();
    const entries = this.#sendsNews ? await unsentEntries(this.chat, this.#ledger, MAX_COUNTED) : [];
    return unwanted.length + unsent.length + entries.length + (await this.#ledger.unsureChunks(MAX_COUNTED)).length;
  }

  /** False if it is not there yet. While a task runs, the ledger has the version and the task's id. */
  async #send(
    client: Client,
    [uri, copy]: [string, Copy],
    held: string | undefined,
    signal: AbortSignal,
  ): Promise<boolean> {
    const [version, taskId] = held?.split(" ") ?? [];
    let refusal: string | undefined;
    if (taskId && version === copy.version) {
      const task = await client.finishedTask(taskId);
      if (!task) return false;
      await this.chat.model.charge(usageOf(task));
      if (task.status !== "completed") refusal = String(task.error ?? task.status);
    } else {
      if (copy.paid && !(await this.chat.model.hasBudget())) return false;
      await this.#ledger.setCopy(uri, UNSURE);
      const started = await copy.send(client, signal).catch((error: unknown) => {
        signal.throwIfAborted();
        if (!(error instanceof VikingError && error.status === 400)) throw error;
        refusal = error.message;
      });
      if (started) {
        await this.#ledger.setCopy(uri, `${copy.version} ${started}`);
        return false;
      }
    }
    await this.#ledger.setCopy(uri, copy.version);
    if (refusal) {
      this.memory.host.log.warn({ chat: this.chat.id, uri, refusal }, "OpenViking refused an item");
      await copy.refused?.(refusal);
    }
    return true;
  }

  /** Call it inside `chat.exclusively`. Deletions go first, since one may be of the folder that a new file goes in. */
  async step(signal: AbortSignal): Promise<Progress> {
    const { chat, accounts } = this;
    const ledger = this.#ledger;
    for (const uri of (await ledger.copies()).keys()) {
      if (!uri.startsWith(OLD_ACCOUNT)) continue;
      await accounts.remove(uri.slice(OLD_ACCOUNT.length), signal);
      await ledger.dropCopy(uri);
    }
    if (!(await ledger.account()) && !(await this.backlog())) return "done";
    const client = await accounts.open(chat, ledger, signal);

    const { unwanted, unsent, held } = await this.#differences();
    for (const uri of unwanted.slice(0, COPIES_PER_STEP)) {
      await removeCopy(client, uri);
      await ledger.dropCopy(uri);
    }
    if (unwanted.length) return "more";

    let sent = 0;
    for (const item of unsent) {
      if (sent < COPIES_PER_STEP && (await this.#send(client, item, held.get(item[0]), signal))) sent++;
    }
    if (this.#sendsNews && !(await ledger.unsureChunks(1)).length) await queueChunks(chat, ledger);
    if ((await sendChunks(chat, ledger, client)) || sent) return "more";
    return unsent.length ? "later" : "done";
  }
}
