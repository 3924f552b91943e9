import type { KeyField } from "../../admin/key-values.ts";
import { readKeyField } from "../../admin/key-values.ts";
import type { KeysAdmin, KeysView } from "../../admin/keys.ts";
import { deletesTheirs } from "../../api/channel.ts";
import type { Screen } from "../../api/contract.ts";
import type { Button, Scope } from "../../api/scope.ts";
import type { ChatSecret } from "../../chats/secrets.ts";
import { MODEL_KEY } from "../../chats/secrets.ts";
import type { Provider } from "../../config/schema.ts";
import { PROVIDERS } from "../../config/schema.ts";
import { labelIn } from "../../lib/text/locale.ts";
import { handleOf } from "../panel/page.ts";
import { onRefusal } from "../refusals.ts";
import { inPublic, keysMenu } from "./menu.ts";
import { keyTexts } from "./texts.ts";

const PROTOCOL_NAMES: Record<Provider, string> = {
  openai_compatible: "OpenAI-compatible",
  openai_responses: "Responses",
  anthropic: "Anthropic",
};

/** The values so far. Between messages it is stored sealed, with the open question. */
export type Draft = Partial<Pick<ChatSecret, KeyField | "provider">>;

function protocolAt(typed: string): Provider | undefined {
  if (/\/messages\/?$|\/\/api\.anthropic\.com\//.test(typed)) return "anthropic";
  return /\/responses\/?$/.test(typed) ? "openai_responses" : undefined;
}

/** Entering one key, with a message for each of its values. */
export class KeyEntry {
  constructor(
    private readonly keys: KeysAdmin,
    private readonly scope: Scope,
    private readonly view: KeysView,
    private readonly slot: KeysView["slots"][number],
  ) {}

  get #say(): (typeof keyTexts)["en"] {
    return keyTexts[this.view.locale];
  }

  #nextField(draft: Draft): KeyField | undefined {
    return this.slot.fields.find((field) => draft[field] === undefined);
  }

  /** What becomes of the message in which a key is typed. */
  #fateOfKey(): string {
    const { chat } = this.scope;
    if (deletesTheirs(chat, chat.kind)) return this.#say.willDelete;
    return chat.can("deleteOnlyOwnInPrivate") ? this.#say.willStay : "";
  }

  /** Asks for the first value that is missing. */
  prompt(draft: Draft, problem?: string): Screen {
    const { slot } = this;
    const { chatId, chat, locale } = this.view;
    const field = this.#nextField(draft) ?? "apiKey";
    const button = (label: string, verb: string): Button => ({
      label,
      action: "keys",
      argument: `${chatId} ${handleOf(slot.name)} ${verb}`,
    });
    const chosen = draft.provider ?? PROVIDERS[0];
    const protocols = PROVIDERS.map((name) => button(`${name === chosen ? "✅ " : ""}${PROTOCOL_NAMES[name]}`, name));
    const place = this.scope.chat;
    const promise = field === "apiKey" ? this.#fateOfKey() : "";
    const text = [
      problem && `⚠️ ${problem}`,
      `${labelIn(slot.label, locale)} · ${chat}`,
      slot.warning && labelIn(slot.warning, locale),
      `${place.can("forms") ? this.#say.inForm(this.#say.values[field]) : this.#say.prompts[field] + promise}\n${this.#say.orCancel}`,
    ];
    const buttons = [
      slot.name === MODEL_KEY && field === "baseUrl" ? protocols : [],
      slot.summary ? [button(this.#say.reset, "reset")] : [],
      [{ label: this.#say.back, action: "keys", argument: String(chatId) }],
    ];
    return {
      show: { text: text.filter(Boolean).join("\n\n"), buttons },
      ask: { action: "keys", argument: JSON.stringify([chatId, slot.name, draft]), secret: true },
    };
  }

  /** Takes the next value. One that is refused is never repeated back, since it may be a key sent at the wrong step. */
  async take(text: string, draft: Draft): Promise<Screen> {
    const field = this.#nextField(draft) ?? "apiKey";
    const value = readKeyField(this.slot, field, text, draft);
    if (value === undefined) return this.prompt(draft, this.#say.problems[field]);
    const next = { ...draft, [field]: value };
    if (field === "baseUrl") {
      if (this.slot.name === MODEL_KEY) next.provider ??= protocolAt(text);
      return this.keys.checkAddress(this.scope.speaker, this.view.chatId, value).then(
        () => this.prompt(next),
        onRefusal(["check_failed"], ({ message }) => this.prompt(draft, this.#say.unreachable(message))),
      );
    }
    if (this.#nextField(next)) return this.prompt(next);
    return this.save({ ...next, apiKey: next.apiKey ?? "" }).catch(
      onRefusal(["check_failed"], ({ message, keyFault }) =>
        this.prompt(
          { provider: next.provider, baseUrl: keyFault ? next.baseUrl : undefined },
          this.#say.failed(message),
        ),
      ),
    );
  }

  /** Without a secret, the default holds again. */
  async save(secret: ChatSecret | undefined): Promise<Screen> {
    const { chat, speaker, signal } = this.scope;
    await this.keys.setKey(speaker, this.view.chatId, { name: this.slot.name, secret }, signal);
    const view = await this.keys.view(speaker, this.view.chatId);
    return { show: keysMenu(chat.oneToOne ? view : inPublic(view), this.#say.saved) };
  }
}
