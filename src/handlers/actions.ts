import { deletesTheirs, FORM_BUTTON } from "../api/channel.ts";
import type { Access, ButtonAction, Screen } from "../api/contract.ts";
import type { ButtonPress, Message, Sender } from "../api/events.ts";
import type { Reply, Scope, Speaker } from "../api/scope.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { OpenQuestion, OpenQuestions } from "../chats/open-questions.ts";
import { isOpenAt } from "../chats/open-questions.ts";
import { mayWarn, takeQuota } from "../chats/quotas.ts";
import type { Replies } from "../chats/replies.ts";
import type { Rights } from "../chats/rights.ts";
import { isBlocked, isIgnored } from "../chats/rights.ts";
import { texts } from "../chats/texts.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Handles } from "../host/handles.ts";
import type { Hooks } from "../host/hooks.ts";
import type { Registry } from "../host/registry.ts";
import type { Job } from "../inbox/job.ts";
import type { Logger } from "../lib/log.ts";
import { clip } from "../lib/text/clip.ts";
import { SECOND, within } from "../lib/time.ts";
import { parseButtonData } from "../outbox/fitting.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Store } from "../store/index.ts";
import type { Admission } from "./admission.ts";

const TOAST_CHARS = 200;

export interface ActionsNeeds {
  store: Store;
  gateway: Gateway;
  outbox: Outbox;
  replies: Replies;
  rights: Rights;
  openQuestions: OpenQuestions;
  registry: Registry;
  handles: Handles;
  hooks: Hooks;
  admission: Admission;
  log: Logger;
}

/** Where the platform has forms, a screen that asks for something offers one. */
function withForm({ profile, locale }: Conversation, shown: Reply, { ask }: Screen): Reply {
  if (!ask || !profile.can("forms")) return shown;
  const reply = typeof shown === "string" ? { text: shown } : shown;
  const opener = { label: texts[locale].openForm, ...parseButtonData(FORM_BUTTON) };
  return { ...reply, buttons: [[opener], ...(reply.buttons ?? [])] };
}

/** Commands, presses and typed answers, the runtime's own and plugins' alike. Each has its `access` checked first. */
export class Actions {
  constructor(private readonly needs: ActionsNeeds) {}

  async runCommand(job: Job, message: Message, { name, args }: { name: string; args: string }): Promise<void> {
    const { registry, admission, handles, hooks } = this.needs;
    const { conversation, signal } = job;
    const command = registry.current.commands.get(name);
    if (!command) return;
    const { owner, item } = command;
    if (!conversation.allowed && !item.anywhere) return admission.refuseStranger(job, message.sender);
    if (!(await admission.admitCommand(job, message.sender))) return;
    const speaker = handles.speaker(conversation, message.sender);
    const objection = await this.#objection(conversation, speaker, item.access);
    if (objection && isBlocked(conversation, speaker.id)) return;
    const reply =
      objection ??
      (await hooks.act(item.long ? "longCommand" : "command", { conversation, owner, speaker, signal }, (scope) =>
        item.run({ ...scope, args: conversation.redact(args), message }),
      ));
    if (reply) await job.reply(reply);
  }

  async pressButton(job: Job, press: ButtonPress): Promise<void> {
    const { store, replies, openQuestions } = this.needs;
    const { conversation } = job;
    const { sender, messageId, typedIn } = press;
    const admitted = await takeQuota(store, conversation, { kind: "presses", sender, at: job.sentAt });
    // A toast costs nothing, but in its place a message would.
    if (!admitted && typedIn !== undefined && !(await mayWarn(store, conversation, sender))) return;
    const screen: Screen = admitted ? await this.#pressed(job, press) : { toast: conversation.say.slowDown };
    const toast = screen.toast && clip(conversation.redact(screen.toast), TOAST_CHARS);
    await job.finish(async (inside) => {
      if (screen.show || screen.ask) await openQuestions.follow(inside, conversation, screen.ask, messageId);
      if (screen.show)
        await replies.send(conversation, withForm(conversation, screen.show, screen), {
          replaces: messageId,
          store: inside,
        });
      if (toast && typedIn !== undefined) await replies.send(conversation, toast, { replyTo: typedIn, store: inside });
    });
    if (typedIn === undefined) await this.#endPress(conversation, press.id, toast);
  }

  /** What was typed into a form answers the question that its screen asks. */
  async #pressed(job: Job, { data, sender, input, messageId }: ButtonPress): Promise<Screen> {
    const { store, openQuestions } = this.needs;
    const { conversation, receivedAt } = job;
    if (data !== FORM_BUTTON) {
      const { action, argument } = parseButtonData(data);
      return this.#act(job, action, sender, (button, scope) => button.press(argument, scope));
    }
    const question = await openQuestions.load(store, conversation);
    // In private each step is a new message, so only a group's screen must be the one that asked.
    const isAsked = conversation.oneToOne || question?.messageId === messageId;
    return question && isAsked && isOpenAt(question, receivedAt)
      ? this.#answer(job, question, sender, input ?? "")
      : { toast: conversation.say.lateValue };
  }

  #answer(job: Job, question: OpenQuestion, sender: Sender, typed: string): Promise<Screen & { refused?: boolean }> {
    const text = (question.secret ? typed : job.conversation.redact(typed)).trim();
    return this.#act(job, question.action, sender, (action, scope) =>
      action.answer?.(text, question.argument ?? "", scope),
    );
  }

  /** Hands typed text to the action that asked for it. In a group the screen changes in place; in private it follows. */
  async takeAnswer(job: Job, message: Message, question: OpenQuestion): Promise<void> {
    const { replies, openQuestions } = this.needs;
    const { conversation } = job;
    // First, since the answer may take long, or be stopped.
    if (question.secret) await this.#removeSecret(conversation, message);
    job.endOnCancel();
    const screen = await this.#answer(job, question, message.sender, message.text);
    const follows = conversation.kind === "private";
    await job.finish(async (store) => {
      if (!screen.refused) await openQuestions.follow(store, conversation, screen.ask, question.messageId);
      if (screen.toast) await replies.send(conversation, screen.toast, { replyTo: message.id, store });
      if (screen.show)
        await replies.send(conversation, withForm(conversation, screen.show, screen), {
          replaces: follows ? undefined : question.messageId,
          store,
        });
    });
  }

  async #removeSecret(conversation: Conversation, { id }: Message): Promise<void> {
    const { replies } = this.needs;
    const { profile, locale } = conversation;
    if (deletesTheirs(profile, conversation.kind)) await replies.delete(conversation, id);
    else if (!profile.solo) await replies.send(conversation, texts[locale].deleteItYourself);
  }

  async #objection(
    conversation: Conversation,
    speaker: Speaker,
    access: Access | undefined,
  ): Promise<string | undefined> {
    const allowed = await this.needs.rights.allow(conversation, speaker, access);
    if (allowed !== false) return allowed ? undefined : conversation.say.rightsUnknown;
    return conversation.say[access === "operator" ? "operatorsOnly" : "adminsOnly"];
  }

  /** Runs a button's action if the sender may, and gives the reason as a toast if not. */
  async #act(
    { conversation, signal }: Job,
    name: string,
    sender: Sender,
    call: (action: ButtonAction, scope: Scope) => ReturnType<ButtonAction["press"]>,
  ): Promise<Screen & { refused?: boolean }> {
    const { registry, handles, hooks } = this.needs;
    const button = registry.current.buttons.get(name);
    if (!button || !(conversation.allowed || button.item.anywhere))
      return { toast: conversation.say.staleButton, refused: true };
    if (isIgnored(conversation, sender, button.item)) return { refused: true };
    const speaker = handles.speaker(conversation, sender);
    const toast = await this.#objection(conversation, speaker, button.item.access);
    if (toast) return { toast: isBlocked(conversation, sender.id) ? undefined : toast, refused: true };
    return (
      (await hooks.act("button", { conversation, owner: button.owner, speaker, signal }, (scope) =>
        call(button.item, scope),
      )) ?? {}
    );
  }

  async #endPress(conversation: Conversation, pressId: string, toast: string | undefined): Promise<void> {
    const { outbox, gateway, log } = this.needs;
    // The button's spinner should last until its effect shows, unless that is held up.
    await within(2 * SECOND, outbox.sent(conversation)).catch(() => {});
    // A press that waited out a restart is too old to answer, which does no harm.
    await gateway
      .port(conversation.channel)
      .answerPress(pressId, toast)
      .catch((err: unknown) => log.debug({ err }, "a press went unanswered"));
  }
}
