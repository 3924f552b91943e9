import type { Screen } from "../api/contract.ts";
import type { MasterKey } from "../lib/master-key.ts";
import { MINUTE } from "../lib/time.ts";
import type { Store } from "../store/index.ts";
import { BINDINGS, OPEN_QUESTION_OWNER } from "../store/sealed.ts";
import type { Conversation } from "./conversation.ts";

const KEY = "open";
export const ANSWER_PATIENCE = 5 * MINUTE;

/** What a screen has asked to be typed. A chat has one at most. */
export interface OpenQuestion extends NonNullable<Screen["ask"]> {
  /** The message with the buttons. */
  messageId: number | undefined;
  until: number;
  /** It was answered or cancelled, as opposed to running out. */
  closed?: boolean;
}

const CLOSED = { action: "", messageId: undefined, closed: true };

export function isOpenAt(question: OpenQuestion | undefined, time: number): boolean {
  return question !== undefined && !question.closed && time <= question.until;
}

/** A question may hold the first steps of a key entry, so it is stored sealed. */
export class OpenQuestions {
  constructor(private readonly masterKey: MasterKey) {}

  async load(store: Store, { chatId }: Conversation): Promise<OpenQuestion | undefined> {
    const sealed = await store.storage(chatId, OPEN_QUESTION_OWNER).get<string>(KEY);
    return sealed === undefined ? undefined : JSON.parse(this.masterKey.open(sealed, BINDINGS.openQuestion(chatId)));
  }

  #save(store: Store, { chatId }: Conversation, question: OpenQuestion): Promise<void> {
    const sealed = this.masterKey.seal(JSON.stringify(question), BINDINGS.openQuestion(chatId));
    return store.storage(chatId, OPEN_QUESTION_OWNER).set(KEY, sealed);
  }

  /** Returns whether one was open. */
  async close(store: Store, conversation: Conversation): Promise<boolean> {
    const question = await this.load(store, conversation);
    if (!question || question.closed) return false;
    await this.#save(store, conversation, { ...CLOSED, secret: question.secret, until: Date.now() });
    return isOpenAt(question, Date.now());
  }

  /** Starts the time in which a message that looks like a key is caught, though none is being asked for. */
  expectSecrets(store: Store, conversation: Conversation): Promise<void> {
    return this.#save(store, conversation, { ...CLOSED, secret: true, until: Date.now() });
  }

  /** Follows a new screen on a message, which asks something or ends what was asked. */
  async follow(store: Store, conversation: Conversation, ask: Screen["ask"], messageId?: number): Promise<void> {
    if (ask) return this.#save(store, conversation, { ...ask, messageId, until: Date.now() + ANSWER_PATIENCE });
    // In a group, a press on some other message must not end an admin's question.
    if (conversation.oneToOne || (await this.load(store, conversation))?.messageId === messageId)
      await this.close(store, conversation);
  }
}
