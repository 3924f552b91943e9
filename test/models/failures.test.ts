import fc from "fast-check";
import { expect, test } from "vitest";
import { errorFromResponse } from "../../src/models/errors.ts";

const body = (message, more = {}) => JSON.stringify({ error: { message, ...more } });
const relayed = (raw) => body("Provider returned error", { metadata: { raw } });

const WORDINGS = [
  [400, "This model's maximum context length is 8192", "overflow"],
  [400, "the request exceeds the available context size", "overflow"],
  [400, "input length and `max_tokens` exceed context limit", "overflow"],
  [400, "", "overflow"],
  [400, body("<400> InternalError.Algo.InvalidParameter: Range of input length should be [1, 9]"), "overflow"],
  [400, body("Prompt 超长", { code: "1261" }), "overflow"],
  [400, relayed(body("Input length 9 exceeds the maximum length 8")), "overflow"],
  [400, body(`Upstream: ${body("prompt is too long")} (id 7)`), "overflow"],
  [400, body("Content Exists Risk"), "filtered"],
  [400, body("No.", { code: "data_inspection_failed" }), "filtered"],
  [400, body("No.", { code: 1301 }), "filtered"],
  [400, body("No.", { code: "content_filter", param: "prompt" }), "filtered"],
  [400, body("Error code: 400 - {'error': {'message': 'It was considered high risk'}}"), "filtered"],
  [undefined, body("Output data may contain inappropriate content."), "filtered"],
  [403, "Your input was flagged", "filtered"],
  [400, body("No.", { code: "tool_use_failed" }), "garbled"],
  [undefined, body("No.", { type: "invalid_request_error", code: "tool_use_failed", status_code: 400 }), "garbled"],
  [429, "Too many tokens a minute; reduce the length", "limited"],
  [429, body("See error-code#token-limit", { code: "insufficient_quota" }), "limited"],
  [429, body("Allocated quota exceeded", { code: "insufficient_quota" }), "limited"],
  [undefined, body("Slow down", { type: "rate_limit_error" }), "limited"],
  [429, body("Free allocated quota exceeded", { code: "insufficient_quota" }), "key"],
  [429, "insufficient_quota", "key"],
  [400, body("Access denied.", { code: "Arrearage" }), "key"],
  [404, body("model: old", { type: "not_found_error" }), "missing"],
  [400, body("No.", { code: "model_not_found" }), "missing"],
  [400, body("Model Not Exist"), "missing"],
  [404, body("No endpoints found that support image input"), "refused"],
  [500, "image input is not supported", "refused"],
  [503, "<p>Unsupported browser, flagged", "transient"],
  [undefined, '{"error":{"type":"invalid_request_error"}}', "refused"],
  [undefined, '{"error":{"type":"authentication_error"}}', "key"],
];

test.each(WORDINGS)("status %s with %s is %s", (status, text, failure) => {
  expect(errorFromResponse(status, text).failure).toBe(failure);
});

test.each([
  [body("Corrupted thought signature."), "staleReasoning"],
  [`[${body("Thought signature is not valid")}]`, "staleReasoning"],
  ['{"code":"Invalid argument","error":"Could not decrypt the provided encrypted_content."}', "staleReasoning"],
  [body("Unsupported value: 'temperature' does not support 0.2"), "refusesTemperature"],
  ['{"detail":[{"loc":["body","stream_options"],"msg":"Extra inputs are not permitted"}]}', "refusesStreamOptions"],
])("%s points to %s", (text, quirk) => expect(errorFromResponse(400, text).quirks[0]).toBe(quirk));

test("nothing that an error quotes changes what it means", () => {
  const bait = fc.constantFrom(
    ...["the temperature", "context length", "Content Exists Risk", "invalid api key", "code=429 now", "retry in 9s"],
  );
  const quoted = fc.tuple(fc.string(), bait, fc.string()).map((parts) => parts.join(" "));
  const frame = fc.constantFrom(
    (text) => body("Bad input", { failed_generation: text }),
    (text) => body("Bad input", { metadata: { flagged_input: text } }),
    (text) => JSON.stringify({ detail: [{ msg: "Bad input", input: { message: text } }] }),
    (text) => body(`Bad input: ${JSON.stringify(text)}`),
    (text) => body(`Bad input [input_value='${text}']`),
    (text) => relayed(body("Bad input", { failed_generation: text })),
    () => body("Invalid schema for function 'flagged': 'context_length' isn't allowed"),
  );
  fc.assert(
    fc.property(quoted, frame, (text, framed) => {
      const { failure, quirks, retryAfterMs } = errorFromResponse(400, framed(text));
      expect([failure, quirks, retryAfterMs]).toEqual(["refused", [], undefined]);
    }),
  );
});

test("any body is read, and names no impossible wait", () => {
  const bodies = fc.oneof(fc.json(), fc.string(), fc.jsonValue().map(body));
  fc.assert(fc.property(bodies, (text) => (errorFromResponse(undefined, text).retryAfterMs ?? 0) >= 0));
});

test.each([
  [{ "retry-after-ms": "5", "retry-after": "9" }, "", 5],
  [{ "retry-after": "9" }, "Try again in 2s", 9000],
  [{ "retry-after": "soon" }, "", undefined],
  [{}, body("Quota exceeded.", { details: [{ retryDelay: "41s" }] }), 41_000],
  [{}, body("Please retry in 5.2s.", { details: [{ retryDelay: "5s" }] }), 5200],
  [{}, body("Please try again in 1m2.5s."), 62_500],
  [{}, body("Please try again in 850ms."), 850],
  [{}, body("Please retry after 20 seconds."), 20_000],
])("%j and %j ask for a wait of %s", (headers, text, ms) => {
  expect(errorFromResponse(429, text, new Headers(headers)).retryAfterMs).toBe(ms);
});
