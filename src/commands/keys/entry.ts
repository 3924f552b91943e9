// Entering one key: a message for each value, a live check, and then all of them saved or none.

import type { Field, Slot } from "../../admin/slots.ts";
import type { Screen } from "../../api/contract.ts";
import type { Sender } from "../../api/events.ts";
import type { Button, Scope } from "../../api/scope.ts";
import { ServiceRefusal } from "../../api/service.ts";
import { setting } from "../../api/setting.ts";
import { MODEL_KEY } from "../../chats/models.ts";
import type { Place } from "../../chats/place.ts";
import { type ChatSecret, saveSecret } from "../../chats/secrets.ts";
import { chatLabel } from "../../chats/texts.ts";
import { PROVIDERS, type Provider } from "../../config/schema.ts";
import { describeError } from "../../lib/errors.ts";
import { clip } from "../../lib/text/clip.ts";
import { inEachLocale, labelIn } from "../../lib/text/locale.ts";
import { MINUTE, withDeadline } from "../../lib/time.ts";
import { ModelError } from "../../models/errors.ts";
import { handleOf } from "../panel/page.ts";
import { keysMenu, lastFour } from "./menu.ts";
import { words } from "./texts.ts";

const MAX_KEY_CHARS = 4000;
const MAX_URL_CHARS = 300;
const CHECK_DEADLINE = MINUTE;
const CHECK_RATE = { count: 10, ms: MINUTE };
const PROTOCOL_NAMES: Record<Provider, string> = {
  openai_compatible: "OpenAI-compatible",
  openai_responses: "Responses",
  anthropic: "Anthropic",
};

/** The values so far. Between messages it is stored sealed, with the open question. */
export type Draft = Partial<Pick<ChatSecret, Field | "provider">>;

function readBaseUrl(text: string): string | undefined {
  const url = text.length <= MAX_URL_CHARS ? setting.url().safeParse(text).data : undefined;
  return url && !/[\s@?#]/.test(url) ? url : undefined;
}

/** A key sent a step late would be shown and logged as the model's name. */
function readModel(text: string, { apiKey }: Draft): string | undefined {
  const isKey =
    text === apiKey || /^(sk|tvly|gsk|xai|hf)[-_]|^AIza|[a-z\d]{28}|[a-f\d]{16}|[a-f\d]{4}-[a-f\d]{12}/i.test(text);
  return /^[\w@][\w.:/@+-]{0,99}$/.test(text) && !isKey && !/^https?:/.test(text) ? text : undefined;
}

function protocolAt(typed: string): Provider | undefined {
  if (/\/messages\/?$|\/\/api\.anthropic\.com\//.test(typed)) return "anthropic";
  return /\/responses\/?$/.test(typed) ? "openai_responses" : undefined;
}

export class KeyEntry {
  constructor(
    private readonly group: Place,
    private readonly slot: Slot,
  ) {}

  get #say(): (typeof words)["en"] {
    return words[this.group.locale];
  }

  #nextField(draft: Draft): Field | undefined {
    return this.slot.fields.find((field) => draft[field] === undefined);
  }

  /** Asks for the first value that is missing. */
  prompt(draft: Draft, problem?: string): Screen {
    const { group, slot } = this;
    const { chatId, locale } = group;
    const field = this.#nextField(draft) ?? "apiKey";
    const button = (label: string, verb: string): Button => ({
      label,
      action: "keys",
      argument: `${chatId} ${handleOf(slot.name)} ${verb}`,
    });
    const chosen = draft.provider ?? PROVIDERS[0];
    const protocols = PROVIDERS.map((name) => button(`${name === chosen ? "✅ " : ""}${PROTOCOL_NAMES[name]}`, name));
    const text = [
      problem && `⚠️ ${problem}`,
      `${labelIn(slot.label, locale)} · ${chatLabel(group.record)}`,
      slot.warning && labelIn(slot.warning, locale),
      `${this.#say.prompts[field]}\n${this.#say.orCancel}`,
    ];
    const buttons = [
      slot.name === MODEL_KEY && field === "baseUrl" ? protocols : [],
      group.secrets.has(slot.name) ? [button(this.#say.reset, "reset")] : [],
      [{ label: this.#say.back, action: "keys", argument: String(chatId) }],
    ];
    return {
      show: { text: text.filter(Boolean).join("\n\n"), buttons },
      ask: { action: "keys", argument: JSON.stringify([chatId, slot.name, draft]), secret: true },
    };
  }

  #readKey(text: string): string | undefined {
    if (!text || text.length > MAX_KEY_CHARS) return undefined;
    if (!this.slot.check) return text;
    const key = setting.secret().safeParse(text.replace(/^Bearer\s+|^["'“`]|["'”`]$/gi, "")).data;
    return key && !/^https?:/i.test(key) ? key : undefined;
  }

  /** Takes the next value. One that is refused is never repeated back, since it may be a key sent at the wrong step. */
  async take(text: string, draft: Draft, scope: Scope): Promise<Screen> {
    const field = this.#nextField(draft) ?? "apiKey";
    const value =
      field === "baseUrl" ? readBaseUrl(text) : field === "model" ? readModel(text, draft) : this.#readKey(text);
    if (value === undefined) return this.prompt(draft, this.#say.problems[field]);
    const next = { ...draft, [field]: value };
    if (field === "baseUrl") {
      if (this.slot.name === MODEL_KEY) next.provider ??= protocolAt(text);
      try {
        await withDeadline(CHECK_DEADLINE, scope.signal, () => this.group.runtime.guard.check(value));
      } catch (error) {
        return this.prompt(draft, this.#say.unreachable(describeError(error)));
      }
    }
    return this.#nextField(next) ? this.prompt(next) : this.#finish({ ...next, apiKey: next.apiKey ?? "" }, scope);
  }

  async #finish(secret: ChatSecret, { speaker, signal }: Scope): Promise<Screen> {
    const { group, slot } = this;
    try {
      if (slot.check && !(await group.runtime.store.limits.tryTake(`checks:${speaker.id}`, CHECK_RATE)))
        throw new Error(this.#say.tooOften);
      await withDeadline(CHECK_DEADLINE, signal, (bounded) => slot.check?.(secret, bounded));
    } catch (error) {
      signal.throwIfAborted();
      const cause = clip(
        group.redactor.including([secret.apiKey, secret.model ?? ""]).redact(describeError(error)),
        500,
      );
      const keyFault =
        error instanceof ServiceRefusal ? error.keyFault : error instanceof ModelError && error.failure === "key";
      return this.prompt(
        { provider: secret.provider, baseUrl: keyFault ? secret.baseUrl : undefined },
        this.#say.failed(cause),
      );
    }
    return this.save({ ...secret, setBy: speaker.id }, speaker);
  }

  /** Without a secret, the default holds again. */
  async save(secret: ChatSecret | undefined, by: Sender): Promise<Screen> {
    const { group, slot } = this;
    const what = inEachLocale((locale) => {
      const label = labelIn(slot.label, locale);
      return secret ? words[locale].didSet(label, lastFour(secret)) : words[locale].didReset(label);
    });
    await group.runtime.store.transaction(async (store) => {
      await saveSecret({ ...group.runtime, store }, group.chatId, slot.name, secret);
      await store.audit.add(group.chatId, by, what);
    });
    return { show: await keysMenu(await group.afresh(), this.#say.saved) };
  }
}
