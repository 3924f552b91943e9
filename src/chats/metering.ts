import { type Service, type ServiceAccess, ServiceRefusal } from "../api/service.ts";
import { Unavailable } from "../api/unavailable.ts";
import { labelIn } from "../lib/text/locale.ts";
import { SECOND } from "../lib/time.ts";
import { Budget } from "./budget.ts";
import { reportKeyFailure } from "./operators.ts";
import type { Place } from "./place.ts";
import type { ChatSecret } from "./secrets.ts";

export function ownAccess({ runtime }: Place, { baseUrl, apiKey, model }: ChatSecret): ServiceAccess {
  return { baseUrl, apiKey, model, fetch: baseUrl ? runtime.guard.fetch : runtime.fetch };
}

/** A group's own key, where it has one, is the only one that it ever uses. */
export function accessTo(place: Place, service: Service): ServiceAccess | undefined {
  const own = place.secrets.get(service.name);
  if (own) return ownAccess(place, own);
  return place.sponsored && service.operator ? { ...service.operator, fetch: place.runtime.fetch } : undefined;
}

export async function useService<Result>(
  place: Place,
  userId: number,
  service: Service,
  work: (access: ServiceAccess) => Promise<Result>,
): Promise<Result> {
  const access = accessTo(place, service);
  if (!access) throw new Unavailable(`${labelIn(service.label, "en")} is not set up for this chat.`);
  const own = place.secrets.get(service.name);
  const budget = new Budget(place, service, own !== undefined, userId);
  const timed = service.unit === "seconds";
  await (timed ? budget.check() : budget.take());
  const began = performance.now();
  try {
    return await work(access);
  } catch (error) {
    if (error instanceof ServiceRefusal && !timed) await budget.add(-1);
    if (error instanceof ServiceRefusal && error.keyFault) await reportKeyFailure(place, own, service.name, error);
    throw error;
  } finally {
    if (timed) await budget.add(Math.ceil((performance.now() - began) / SECOND));
  }
}
