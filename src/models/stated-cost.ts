import * as z from "zod";

const TICKS_PER_DOLLAR = 1e10;
/** A price that makes no sense costs the answer nothing. */
const price = z.number().min(0).optional().catch(undefined);

/** OpenRouter's field and xAI's, within `usage`. */
export const statedCostShape = { cost: price, cost_in_usd_ticks: price };

/** In dollars, as a part of `Usage`. */
export function statedCost(usage: { cost?: number; cost_in_usd_ticks?: number } | null | undefined): { cost?: number } {
  const ticks = usage?.cost_in_usd_ticks;
  const cost = usage?.cost ?? (ticks === undefined ? undefined : ticks / TICKS_PER_DOLLAR);
  return cost === undefined ? {} : { cost };
}
