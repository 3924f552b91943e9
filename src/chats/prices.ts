// What use costs in money: by the operator's prices, or else by what the provider states.

import type { Usage } from "../api/model.ts";
import type { Config } from "../config/schema.ts";

const PER = 1_000_000;
/** Every provider that states a price does so in dollars. */
const STATED_CURRENCY = "USD";

/** The operator's prices say nothing of a group's own key. */
export function currencyOf(config: Config, ownKey: boolean): string {
  return ownKey ? STATED_CURRENCY : config.PRICE_CURRENCY;
}

/** The usage with its `cost` in that currency, or with none where no price is known. */
export function priced(
  usage: Usage,
  config: Config,
  { ownKey, model = "" }: { ownKey: boolean; model?: string },
): Usage {
  const { cost: stated, ...tokens } = usage;
  const price = ownKey ? undefined : config.PRICES[model];
  if (typeof price !== "object")
    return stated !== undefined && currencyOf(config, ownKey) === STATED_CURRENCY ? usage : tokens;
  const { input, output, cached = input, cache_write = input } = price;
  const { written = 0 } = usage;
  const fresh = Math.max(0, usage.input - usage.cached - written);
  return {
    ...tokens,
    cost: (fresh * input + usage.cached * cached + written * cache_write + usage.output * output) / PER,
  };
}

/** Of one call to a service, or one second of it. */
export function unitPrice(config: Config, service: string, ownKey: boolean): number | undefined {
  const price = ownKey ? undefined : config.PRICES[service];
  return typeof price === "number" ? price : undefined;
}
