import { ServiceRefusal } from "../api/service.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { Models } from "../chats/models.ts";
import type { OpenQuestions } from "../chats/open-questions.ts";
import type { PaidServices } from "../chats/paid-services.ts";
import type { ChatSecret } from "../chats/secrets.ts";
import { MODEL_KEY, pluginSecretName, saveSecret } from "../chats/secrets.ts";
import { chatLabel } from "../chats/texts.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { HookRunner } from "../host/hook-runner.ts";
import type { Hooks } from "../host/hooks.ts";
import type { Registry } from "../host/registry.ts";
import { describeError } from "../lib/errors.ts";
import type { MasterKey } from "../lib/master-key.ts";
import type { AddressGuard } from "../lib/net/guard.ts";
import { clip } from "../lib/text/clip.ts";
import type { Locale } from "../lib/text/locale.ts";
import { defineTexts, inEachLocale, labelIn } from "../lib/text/locale.ts";
import { MINUTE } from "../lib/time.ts";
import { askModel } from "../models/doctor.ts";
import { ModelError } from "../models/errors.ts";
import type { Store } from "../store/index.ts";
import type { Actor, Gate } from "./gate.ts";
import { Refusal } from "./gate.ts";
import type { KeyField, KeySlot } from "./key-values.ts";
import { readKeyField } from "./key-values.ts";

const ENDPOINT: KeyField[] = ["baseUrl", "apiKey", "model"];
const CHECK_RATE = { count: 10, ms: MINUTE };
/** In a shorter key, four characters would give too much away. */
const SHORTEST_SHOWN = 8;

const words = defineTexts({
  en: {
    tooOften: "there have been too many checks. Wait a minute.",
    didSet: (what: string, shown: string) => `Set ${what}: ${shown}`,
    didReset: (what: string) => `Reset ${what} to the default`,
  },
  "zh-CN": {
    tooOften: "检查太频繁，请等一分钟。",
    didSet: (what, shown) => `设置了${what}：${shown}`,
    didReset: (what) => `将${what}恢复为默认`,
  },
});

function lastFour({ apiKey }: ChatSecret): string {
  return `…${apiKey.length >= SHORTEST_SHOWN ? apiKey.slice(-4) : ""}`;
}

/** All that may be shown of a stored key. */
function summaryOf(secret: ChatSecret): string {
  return [secret.baseUrl && new URL(secret.baseUrl).host, secret.model, lastFour(secret)].filter(Boolean).join(" · ");
}

interface CheckedSlot extends KeySlot {
  check?(secret: ChatSecret, signal: AbortSignal): Promise<unknown>;
}

export interface KeysView {
  chatId: number;
  chat: string;
  locale: Locale;
  slots: (KeySlot & { summary: string | undefined })[];
}

export interface KeysAdminNeeds {
  gate: Gate;
  gateway: Gateway;
  store: Store;
  masterKey: MasterKey;
  guard: AddressGuard;
  openQuestions: OpenQuestions;
  models: Models;
  paidServices: PaidServices;
  registry: Registry;
  runner: HookRunner;
  hooks: Hooks;
}

/** A group's own keys. They are written here and never read back. */
export class KeysAdmin {
  constructor(private readonly needs: KeysAdminNeeds) {}

  async view(actor: Actor, chatId: number): Promise<KeysView> {
    const conversation = await this.needs.gate.asAdmin(actor, chatId);
    const slots = (await this.#slotsOf(conversation)).map(({ check: _, ...slot }) => {
      const secret = conversation.secrets.get(slot.name);
      return { ...slot, summary: secret && summaryOf(secret) };
    });
    const chat = chatLabel(await this.needs.gateway.identities.nameOf(conversation.record));
    return { chatId, chat, locale: conversation.locale, slots };
  }

  /** For a while, a message in this one-to-one chat that looks like a key is caught and not kept. */
  async expectKeysIn(chatId: number): Promise<void> {
    const { gate, store, openQuestions } = this.needs;
    const conversation = await gate.asMember(chatId);
    if (conversation.oneToOne) await openQuestions.expectSecrets(store, conversation);
  }

  /** Refuses a base URL that the bot would not call, before a key has been typed for it. */
  async checkAddress(actor: Actor, chatId: number, url: string): Promise<void> {
    await this.needs.gate.asAdmin(actor, chatId);
    await this.needs.guard.check(url).catch((error: unknown) => {
      throw new Refusal("check_failed", describeError(error));
    });
  }

  /** Saves all the values once they pass their live check, or none. Without a secret, the default holds again. */
  async setKey(
    actor: Actor,
    chatId: number,
    { name, secret }: { name: string; secret: ChatSecret | undefined },
    signal: AbortSignal,
  ): Promise<void> {
    const { gate, masterKey } = this.needs;
    const conversation = await gate.asAdmin(actor, chatId);
    const slot = (await this.#slotsOf(conversation)).find((candidate) => candidate.name === name);
    if (!slot) throw new Refusal("not_found");
    if (secret) {
      await this.#check(actor, conversation, slot, secret, signal);
      // The check may have taken a minute.
      await gate.asAdmin(actor, chatId);
    }
    signal.throwIfAborted();
    const what = inEachLocale((locale) => {
      const label = labelIn(slot.label, locale);
      return secret ? words[locale].didSet(label, lastFour(secret)) : words[locale].didReset(label);
    });
    const stored = secret && { ...secret, setBy: actor.id || undefined };
    await gate.change(actor, conversation, what, (store) => saveSecret({ masterKey, store }, chatId, name, stored));
  }

  /** The same from a form, whose values are read as they would be in the chat. */
  async setTypedKey(
    actor: Actor,
    chatId: number,
    name: string,
    typed: Omit<ChatSecret, "setBy">,
    signal: AbortSignal,
  ): Promise<void> {
    const slot = (await this.view(actor, chatId)).slots.find((candidate) => candidate.name === name);
    if (!slot) throw new Refusal("not_found");
    const secret: ChatSecret = { apiKey: "", provider: slot.hasProtocol ? typed.provider : undefined };
    for (const field of slot.fields)
      secret[field] = readKeyField(slot, field, typed[field]?.trim() ?? "", secret) ?? "";
    if (secret.baseUrl) await this.checkAddress(actor, chatId, secret.baseUrl);
    await this.setKey(actor, chatId, { name, secret }, signal);
  }

  async #check(
    actor: Actor,
    conversation: Conversation,
    slot: CheckedSlot,
    secret: ChatSecret,
    signal: AbortSignal,
  ): Promise<void> {
    const { store, runner } = this.needs;
    const wrong = slot.fields.find((field) => readKeyField(slot, field, secret[field] ?? "", secret) === undefined);
    if (wrong) throw new Refusal("invalid", `${wrong} is missing or malformed`);
    if (!slot.check) return;
    if (!(await store.limits.tryTake(`checks:${actor.id}`, CHECK_RATE)))
      throw new Refusal("check_failed", words[conversation.locale].tooOften);
    try {
      await runner.call("keyCheck", slot.name, signal, (bounded) => slot.check?.(secret, bounded));
    } catch (error) {
      signal.throwIfAborted();
      const cause = conversation.redactor.including([secret.apiKey, secret.model ?? ""]).redact(describeError(error));
      const keyFault =
        error instanceof ServiceRefusal ? error.keyFault : error instanceof ModelError && error.failure === "key";
      throw new Refusal("check_failed", clip(cause, 500), keyFault);
    }
  }

  async #slotsOf(conversation: Conversation): Promise<CheckedSlot[]> {
    const { models, paidServices, registry, hooks } = this.needs;
    const slots: CheckedSlot[] = [
      {
        name: MODEL_KEY,
        label: { en: "Model", "zh-CN": "模型" },
        fields: ENDPOINT,
        hasProtocol: true,
        isChecked: true,
        check: (secret, signal) => askModel(models.own(conversation.config, secret), signal),
      },
    ];
    for (const {
      item: { name, label, ownKey },
    } of registry.current.services.values()) {
      if (!ownKey) continue;
      const fields: KeyField[] = ownKey.asks === "key" ? ["apiKey"] : ENDPOINT;
      slots.push({
        name,
        label,
        fields,
        isChecked: true,
        check: (secret, signal) => ownKey.check(paidServices.ownAccess(secret), signal),
      });
    }
    for (const {
      owner,
      item: { name, warning },
    } of await hooks.secrets(conversation))
      slots.push({ name: pluginSecretName(owner, name), label: name, fields: ["apiKey"], warning, isChecked: false });
    return slots;
  }
}
