import { describeError } from "../lib/errors.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import type { Finding } from "./finding.ts";
import type { Service } from "./service.ts";
import { checkService } from "./service-call.ts";

/** A free check of an OpenAI-style service whose keys are `<prefix>_API_BASE`, `_API_KEY` and `_MODEL`. */
export async function examineService(
  { name, operator }: Service,
  prefix: string,
  { config, fetch }: { config: Record<string, unknown>; fetch: Fetch },
  signal: AbortSignal,
): Promise<Finding> {
  if (!["API_BASE", "API_KEY", "MODEL"].some((key) => config[`${prefix}_${key}`]))
    return { name, status: "skip", detail: `${prefix}_API_BASE is not set` };
  if (!operator) {
    const fix = `Set both ${prefix}_API_BASE and ${prefix}_MODEL.`;
    return { name, status: "warn", detail: "it is off, being only partly set up", fix };
  }
  const fix = `Check ${prefix}_API_BASE, which usually ends in /v1, and ${prefix}_API_KEY.`;
  try {
    return (await checkService({ ...operator, fetch }, signal))
      ? { name, status: "ok", detail: "the key is accepted; nothing was paid for" }
      : { name, status: "warn", detail: "the server lists no models, so the key is unchecked", fix };
  } catch (error) {
    return { name, status: "fail", detail: describeError(error), fix };
  }
}
