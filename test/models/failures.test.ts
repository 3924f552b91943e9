import { expect, test, vi } from "vitest";
import { errorFromResponse, ModelError } from "../../src/models/errors.ts";
import { withRetries } from "../../src/models/retry.ts";

test.each([
  [400, "This model's maximum context length is 8192", "overflow"],
  [400, "the request exceeds the available context size", "overflow"],
  [400, "input length and `max_tokens` exceed context limit", "overflow"],
  [400, "", "overflow"],
  [429, "Too many tokens a minute; reduce the length", "transient"],
  [429, "insufficient_quota", "key"],
  [403, "Your input was flagged", "refused"],
  [500, "image input is not supported", "refused"],
  [503, "<p>Unsupported browser", "transient"],
  [undefined, '{"error":{"type":"invalid_request_error"}}', "refused"],
  [undefined, '{"error":{"type":"authentication_error"}}', "key"],
])("status %s with %j is %s", (status, body, failure) => {
  expect(errorFromResponse(status, body).failure).toBe(failure);
});

test.each([
  [{ "retry-after-ms": "5", "retry-after": "9" }, 5],
  [{ "retry-after": "9" }, 9000],
  [{ "retry-after": "soon" }, undefined],
])("%j asks for a wait of %s", (headers, ms) => {
  expect(errorFromResponse(429, "", new Headers(headers)).retryAfterMs).toBe(ms);
});

test.each([
  ["transient", 0, 4],
  ["transient", 3_600_000, 1],
  ["timeout", 0, 2],
  ["empty", 0, 2],
  ["refused", 0, 1],
  ["key", 0, 1],
])("a %s failure that asks for %s ms is tried %s times", async (failure, retryAfterMs, attempts) => {
  const error = Object.assign(new ModelError(failure, "no"), { retryAfterMs });
  const complete = vi.fn().mockRejectedValue(error);
  await expect(withRetries({ complete }).complete({ signal: new AbortController().signal })).rejects.toBe(error);
  expect(complete).toHaveBeenCalledTimes(attempts);
});
