// The things that a group can have a key for, whichever part of the bot needs them.
import { askModel } from "../../doctor/model.ts";
import { pluginSecretName } from "../../host/chat.ts";
import type { Place } from "../../host/place.ts";
import type { Label } from "../../text/locale.ts";
import { ownAccess } from "../metering.ts";
import { MODEL_KEY } from "../models.ts";
import type { ChatSecret } from "../secrets.ts";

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
    for (const { name, warning } of await secretsOf(place.chat(owner))) {
      slots.push({ name: pluginSecretName(owner, name), label: name, fields: ["apiKey"], warning });
    }
  }
  return slots;
}
