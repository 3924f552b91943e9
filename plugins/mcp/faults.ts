// What a failed request says about its server.
import { describeError } from "skald-bot/plugin";

/** The SDK's transports each report an HTTP status in their own way. */
function statusOf(error: unknown): number | undefined {
  const { data, code, message = "" } = Object(error);
  const status = Number(data?.status ?? /^Error POSTing to endpoint \(HTTP (\d+)/.exec(message)?.[1] ?? code);
  return status >= 400 && status < 600 ? status : undefined;
}

/** JSON-RPC's own codes are negative. */
const isRpcError = (error: unknown): boolean => Object(error).code < 0;

/** It is there, but does not speak this transport or this version of the protocol. */
export function wantsAnotherWay(error: unknown): boolean {
  return isRpcError(error) || [400, 404, 405, 406, 415].includes(statusOf(error) ?? 0);
}

/** The request was turned away unread. The protocol asks for 404, and many servers give 400. */
export function forgotSession(error: unknown): boolean {
  const status = statusOf(error);
  return status === 404 || (status === 400 && /session/i.test(describeError(error)));
}

/** It is slow, or it answered that it cannot serve just now. */
export function isBusy(error: unknown): boolean {
  const status = statusOf(error);
  if (status) return status === 408 || status === 429 || status >= 500;
  return isRpcError(error) || /timed out/i.test(describeError(error));
}
