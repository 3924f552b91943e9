import type { AccessAdmin } from "../admin/access.ts";
import type { Sender } from "../api/events.ts";
import type { Button } from "../api/scope.ts";
import type { Alerts } from "../chats/alerts.ts";
import type { Conversation } from "../chats/conversation.ts";
import { mayWarn, takeQuota } from "../chats/quotas.ts";
import { isBlocked, isOperator } from "../chats/rights.ts";
import { admissionTexts, chatLabel } from "../chats/texts.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Job } from "../inbox/job.ts";
import { clip, oneLine } from "../lib/text/clip.ts";
import { HOUR, pause, SECOND } from "../lib/time.ts";
import type { Store } from "../store/index.ts";

/** How long news is waited for that a group which seems new is a known one under a new id. */
const MOVE_PATIENCE = 4 * SECOND;

export interface AdmissionNeeds {
  store: Store;
  gateway: Gateway;
  alerts: Alerts;
  access: AccessAdmin;
}

/** Who gets in: the bot being added to a group, a stranger calling it, and a member who asks too often. */
export class Admission {
  constructor(private readonly needs: AdmissionNeeds) {}

  async onAdded(
    { conversation, receivedAt, signal }: Job,
    { by, mayBeMove }: { by: Sender; mayBeMove?: boolean },
  ): Promise<void> {
    const { store, access } = this.needs;
    const { chatId, kind, config, sponsored, allowed, record } = conversation;
    if (kind !== "group" || sponsored) return;
    if (isOperator(by, config))
      return void (await access.setAccess(by, chatId, "allowed", record.parent === null ? "group" : "server"));
    if (allowed) return;
    if (mayBeMove) await pause(Math.min(MOVE_PATIENCE, receivedAt + MOVE_PATIENCE - Date.now()), signal);
    signal.throwIfAborted();
    // A move takes away the record that was made for the new id.
    const isNew = (await store.chats.find(chatId)) !== undefined;
    if (isNew && (await store.limits.once(`request:${chatId}`, HOUR))) await this.#askOperators(conversation, by);
  }

  /** Tells a chat that may not use the bot so, at most once an hour. The operators hear of a group once. */
  async refuseStranger(job: Job, by: Sender): Promise<void> {
    const { conversation } = job;
    const { id, kind, access, address } = conversation.record;
    if (kind === "group" && access === null) await this.#askOperators(conversation, by);
    if (access === "denied" || !(await this.needs.store.limits.once(`refused:${id}`, HOUR))) return;
    const written = await this.needs.gateway.identities.written(address);
    await job.reply(conversation.say[kind === "group" ? "groupNotAllowed" : "privateNotAllowed"](written));
  }

  /** False if the sender is over their rate, which they have then been told. */
  async admitCommand(job: Job, sender: Sender): Promise<boolean> {
    const admitted = await takeQuota(this.needs.store, job.conversation, { kind: "commands", sender, at: job.sentAt });
    if (!admitted) await this.slowDown(job, sender);
    return admitted;
  }

  async slowDown(job: Job, sender: Sender): Promise<void> {
    if (!isBlocked(job.conversation, sender.id) && (await mayWarn(this.needs.store, job.conversation, sender)))
      await job.reply(job.conversation.say.slowDown);
  }

  /** One request stands for all of a server's channels. */
  async #askOperators({ config, record }: Conversation, by: Sender): Promise<void> {
    const { store, alerts, gateway } = this.needs;
    const { identities } = gateway;
    const { address, parent, channel } = record;
    const say = admissionTexts[config.LOCALE];
    const button = (label: string, verb: string, reach = parent === null ? "" : " server"): Button => ({
      label,
      action: "whitelist",
      argument: `${verb} ${address}${reach}`,
    });
    const asker = `${clip(oneLine(by.name), 60)} (${await identities.written(by.id)})`;
    const lines = [say.request(chatLabel(await identities.nameOf(record)), asker)];
    const buttons = [button(say.allow, "add"), button(say.deny, "remove")];
    if (parent !== null) {
      lines.push(say.wholeServer(await identities.written(parent)));
      buttons.push(button(say.onlyThis, "add", ""));
    }
    await alerts.tellOperators({ text: lines.join("\n"), inert: true, buttons: [buttons] });
    await store.chats.setAccess(parent === null ? record.id : (await store.chats.at(parent, channel)).id, "asked");
  }
}
