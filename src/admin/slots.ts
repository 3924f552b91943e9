// The things that a group can have a key for, whichever part of the bot needs them.

import { ownAccess } from "../chats/metering.ts";
import { MODEL_KEY } from "../chats/models.ts";
import type { Place } from "../chats/place.ts";
import type { ChatSecret } from "../chats/secrets.ts";
import { chatFor, pluginSecretName } from "../host/chat.ts";
import type { Label } from "../lib/text/locale.ts";
import { askModel } from "../models/doctor.ts";

export type Field = "baseUrl" | "apiKey" | "model";

export interface Slot {
  /** Its name among the chat's secrets. */
  name: string;
  label: Label;
  /** What is asked for, in order. */
  fields: Field[];
  warning?: Label;
  /** Throws if the values do not work. A plugin's secret has no check, and may be any text. */
  check?(secret: ChatSecret, signal: AbortSignal): Promise<unknown>;
}

const ENDPOINT: Field[] = ["baseUrl", "apiKey", "model"];

export async function slotsOf(place: Place): Promise<Slot[]> {
  const { models, registry } = place.runtime;
  const slots: Slot[] = [
    {
      name: MODEL_KEY,
      label: { en: "Model", "zh-CN": "模型" },
      fields: ENDPOINT,
      check: (secret, signal) => askModel(models.own(secret), signal),
    },
  ];
  for (const { item: service } of registry.services.values()) {
    const { name, label, ownKey } = service;
    if (!ownKey) continue;
    const fields: Field[] = ownKey.asks === "key" ? ["apiKey"] : ENDPOINT;
    slots.push({ name, label, fields, check: (secret, signal) => ownKey.check(ownAccess(place, secret), signal) });
  }
  for (const { owner, item: secretsOf } of registry.parts("secrets")) {
    for (const { name, warning } of await secretsOf(chatFor(place, owner))) {
      slots.push({ name: pluginSecretName(owner, name), label: name, fields: ["apiKey"], warning });
    }
  }
  return slots;
}
