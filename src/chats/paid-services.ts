import type { Service, ServiceAccess } from "../api/service.ts";
import { ServiceRefusal } from "../api/service.ts";
import { Unavailable } from "../api/unavailable.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import type { AddressGuard } from "../lib/net/guard.ts";
import { labelIn } from "../lib/text/locale.ts";
import { HOUR, SECOND } from "../lib/time.ts";
import type { Alerts } from "./alerts.ts";
import type { Budgets, Payer } from "./budgets.ts";
import { hasOwnKey } from "./caps.ts";
import type { Conversation } from "./conversation.ts";
import type { ServiceHealth } from "./health.ts";
import { unitPrice } from "./prices.ts";
import type { ChatSecret } from "./secrets.ts";

/** What is held of a service that is counted in seconds, whose length is not known beforehand. */
const LIKELY_SECONDS = 60;

export interface PaidServicesNeeds {
  budgets: Budgets;
  alerts: Alerts;
  health: ServiceHealth;
  fetch: Fetch;
  guard: AddressGuard;
}

/** Plugins' paid services: whose key a chat uses, and what that is counted against. */
export class PaidServices {
  constructor(private readonly needs: PaidServicesNeeds) {}

  ownAccess({ baseUrl, apiKey, model }: ChatSecret): ServiceAccess {
    return { baseUrl, apiKey, model, fetch: baseUrl ? this.needs.guard.fetch : this.needs.fetch };
  }

  /** A group's own key, where it has one, is the only one that it ever uses. */
  accessTo({ secrets, sponsored }: Conversation, service: Service): ServiceAccess | undefined {
    const own = secrets.get(service.name);
    if (own) return this.ownAccess(own);
    return sponsored && service.operator ? { ...service.operator, fetch: this.needs.fetch } : undefined;
  }

  async use<Result>(
    conversation: Conversation,
    { signal, ...user }: Omit<Payer, "ownKey"> & { signal: AbortSignal },
    service: Service,
    work: (access: ServiceAccess) => Promise<Result>,
  ): Promise<Result> {
    const { budgets, alerts, health } = this.needs;
    const access = this.accessTo(conversation, service);
    if (!access) throw new Unavailable(`${labelIn(service.label, "en")} is not set up for this chat.`);
    const timed = service.unit === "seconds";
    const payer = { ...user, ownKey: hasOwnKey(conversation, service) };
    const estimate = { amount: timed ? LIKELY_SECONDS : 1, upfront: 1, lasts: HOUR, signal };
    return budgets.spend(conversation, payer, service, estimate, async (bill) => {
      const began = performance.now();
      const price = unitPrice(conversation.config, service.name, payer.ownKey);
      const count = (amount: number): void => bill({ amount, cost: price === undefined ? undefined : price * amount });
      count(1);
      try {
        return await (payer.ownKey ? work(access) : health.watch(service.name, work(access), () => !signal.aborted));
      } catch (error) {
        if (error instanceof ServiceRefusal) count(0);
        if (error instanceof ServiceRefusal && error.keyFault)
          await alerts.keyFailure(conversation, service.name, service.name, error);
        throw error;
      } finally {
        if (timed) count(Math.ceil((performance.now() - began) / SECOND));
      }
    });
  }
}
