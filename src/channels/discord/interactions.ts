// Slash commands, presses and forms. Discord gives up on each after three seconds, so none waits for the runtime.

import { createHash } from "node:crypto";
import type { Capabilities, MenuEntry } from "../../api/channel.ts";
import { FORM_BUTTON } from "../../api/channel.ts";
import type { ChatEvent } from "../../api/events.ts";
import { clip } from "../../lib/text/clip.ts";
import type { Locale } from "../../lib/text/locale.ts";
import { plainText } from "../../lib/text/rich-text.ts";
import { SECOND } from "../../lib/time.ts";
import { dataOf } from "./buttons.ts";
import type { Client } from "./client.ts";
import { bodyOf, SUPPRESS_EMBEDS } from "./delivery.ts";
import type { Setting } from "./messages.ts";
import { readable, senderOf } from "./messages.ts";
import { PERMISSION } from "./rights.ts";
import type { WireInteraction } from "./wire.ts";
import { timeOf } from "./wire.ts";

const KIND = { command: 2, press: 3, form: 5 };
const ANSWER = { thinking: 5, noted: 6, form: 9 };
const EPHEMERAL = 1 << 6;
const ANSWER_WITHIN = 3 * SECOND;

const FORM_TITLE_CHARS = 45;
const DESCRIPTION_CHARS = 100;
const MAX_COMMANDS = 100;
const CONTEXT = { server: 0, privateChat: 1 };
const ARGUMENTS: Record<Locale, string> = { en: "What follows the command", "zh-CN": "命令后面的内容" };

function pressedData({ data }: WireInteraction): string {
  return dataOf(data.values[0] ?? data.custom_id ?? "");
}

function opensForm(interaction: WireInteraction): boolean {
  return interaction.type === KIND.press && pressedData(interaction) === FORM_BUTTON;
}

/** One box of several lines, named after its button, which is in the chat's language. */
function formFor({ message, data }: WireInteraction): object {
  const button = message?.components
    .flatMap(({ components }) => components)
    .find(({ custom_id }) => custom_id === data.custom_id);
  const label = clip(button?.label ?? "…", FORM_TITLE_CHARS);
  const box = { type: 4, custom_id: "value", style: 2 };
  return { custom_id: FORM_BUTTON, title: label, components: [{ type: 18, label, component: box }] };
}

function firstAnswerTo(interaction: WireInteraction): object {
  if (interaction.type === KIND.command) return { type: ANSWER.thinking, data: { flags: EPHEMERAL } };
  return opensForm(interaction) ? { type: ANSWER.form, data: formFor(interaction) } : { type: ANSWER.noted };
}

/** It never throws: one that waited out a restart is too old to answer, and is handled all the same. */
export async function acknowledge(
  { rest, access, applicationId }: Client,
  interaction: WireInteraction,
): Promise<void> {
  const { id, token, type } = interaction;
  const note = (err: unknown): void => access.log.debug({ err }, "an interaction went unanswered");
  const options = { body: firstAnswerTo(interaction), deadline: ANSWER_WITHIN, patience: 0 };
  await rest.call("POST", `/interactions/${id}/${token}/callback`, options).catch(note);
  // A command's reply goes through the outbox like any other, so nothing would ever take the place of "thinking".
  if (type === KIND.command) rest.call("DELETE", `/webhooks/${applicationId}/${token}/messages/@original`).catch(note);
}

export async function readInteraction(
  interaction: WireInteraction,
  setting: Setting,
): Promise<ChatEvent<string> | undefined> {
  const { id, type, token, member, user = member?.user, message, data } = interaction;
  if (!user || opensForm(interaction)) return undefined;
  const sender = senderOf(user, member);
  if (type === KIND.command && data.name) {
    const typed = data.options.map(({ value }) => value).join(" ");
    const args = await readable(typed.trim(), Object.values(data.resolved?.users ?? {}), setting);
    const command = { name: data.name, args, addressee: "me" } as const;
    const text = `/${data.name} ${args}`.trim();
    return {
      type: "message",
      message: { id, date: timeOf(id), sender, text, attachments: [], mentionsMe: false, command },
    };
  }
  if (!message || (type !== KIND.press && type !== KIND.form)) return undefined;
  const [box] = data.components.flatMap(({ component, components }) => component ?? components);
  const input = type === KIND.form ? (box?.value ?? "") : undefined;
  // With the token, any process can answer.
  return { type: "button", press: { id: token, sender, messageId: message.id, data: pressedData(interaction), input } };
}

export async function showToast(
  { rest, applicationId }: Client,
  token: string,
  toast: string | undefined,
): Promise<void> {
  if (!toast) return;
  const body = { ...bodyOf(plainText(toast)), flags: EPHEMERAL | SUPPRESS_EMBEDS };
  await rest.call("POST", `/webhooks/${applicationId}/${token}`, { body });
}

/** This only decides who sees it in the list. The runtime checks rights, and any command can be typed. */
function commandOf({ name, access, description }: MenuEntry, locale: Locale): object {
  const described = (words: Record<Locale, string>) => ({
    description: clip(words[locale], DESCRIPTION_CHARS) || name,
    description_localizations: { "zh-CN": clip(words["zh-CN"], DESCRIPTION_CHARS) || name },
  });
  return {
    name,
    ...described(description),
    options: [{ type: 3, name: "text", ...described(ARGUMENTS) }],
    default_member_permissions: access === "admin" ? String(PERMISSION.manageServer) : null,
    contexts: access === "operator" ? [CONTEXT.privateChat] : [CONTEXT.server, CONTEXT.privateChat],
  };
}

/** Only on a change, since Discord allows few a day. */
export async function publishMenu(
  { rest, state, applicationId }: Client,
  ...[entries, { locale }]: Parameters<Capabilities["menu"]>
): Promise<void> {
  const body = entries.slice(0, MAX_COMMANDS).map((entry) => commandOf(entry, locale));
  const digest = createHash("sha256")
    .update(JSON.stringify([applicationId, body]))
    .digest("base64url");
  if ((await state.get("commands")) === digest) return;
  await rest.call("PUT", `/applications/${applicationId}/commands`, { body, patience: 60 * SECOND });
  await state.save({ commands: digest });
}
