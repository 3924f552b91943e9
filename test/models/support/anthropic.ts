// The Messages API as Anthropic checks it, with thinking that is bound to the conversation before it.
import { allowOnly, type Dialect, demand, LEGAL_NAME, piecesOf, sign, USAGE } from "./dialect.ts";

const inputUsage = {
  input_tokens: USAGE.input - USAGE.cached - 20,
  cache_creation_input_tokens: 20,
  cache_read_input_tokens: USAGE.cached,
};
const stopOf = ({ truncated, filtered, calls }) =>
  filtered ? "refusal" : truncated ? "max_tokens" : calls ? "tool_use" : "end_turn";
const ofType = (blocks, type) => blocks.filter((block) => block.type === type);
const signatureAt = (at, { model, system, tools, messages }) => sign(model, system, tools, messages.slice(0, at));

/** All that the cache sees, in its order. */
export function blocksOf({ tools = [], system = [], messages }) {
  return [
    ...tools,
    ...system,
    ...messages.flatMap(({ role, content }) => content.map((block) => ({ role, ...block }))),
  ];
}

function checkMessage({ role, content }, at, body) {
  demand(role === (at % 2 ? "assistant" : "user"), 'roles must alternate, starting with "user"');
  demand(content.length, `messages.${at}: all messages must have non-empty content`);
  const asked = ofType(body.messages[at - 1]?.content ?? [], "tool_use").map(({ id }) => id);
  const answered = content.slice(0, ofType(content, "tool_result").length).map((block) => block.tool_use_id);
  demand(asked.join() === answered.join(), "`tool_use` ids were found without `tool_result` blocks immediately after");
  for (const { id, name, input } of ofType(content, "tool_use")) {
    demand(/^[\w-]+$/.test(id) && LEGAL_NAME.test(name), "tool_use: String should match pattern");
    demand(input?.constructor === Object, "tool_use.input: Input should be a valid dictionary");
  }
  for (const block of ofType(content, "thinking")) {
    allowOnly(block, "type thinking signature");
    demand(block.signature === signatureAt(at, body), "Invalid `signature` in `thinking` block");
  }
}

function contentOf({ text, calls = [], reasoning }, body) {
  const signature = signatureAt(body.messages.length, body);
  return [
    ...(reasoning ? [{ type: "thinking", thinking: reasoning, signature }] : []),
    ...(text ? [{ type: "text", text }] : []),
    ...calls.map(([id, name, json]) => ({ type: "tool_use", id, name, json })),
  ];
}

function blockEvents({ text, thinking, signature, json, ...block }, index) {
  const empty = { text: { text: "" }, thinking: { thinking: "", signature: "" }, tool_use: { input: {} } }[block.type];
  const deltas = [
    ...piecesOf(text).map((piece) => ({ type: "text_delta", text: piece })),
    ...piecesOf(thinking).map((piece) => ({ type: "thinking_delta", thinking: piece })),
    ...(signature ? [{ type: "signature_delta", signature }] : []),
    ...piecesOf(json).map((piece) => ({ type: "input_json_delta", partial_json: piece })),
  ];
  return [
    { type: "content_block_start", index, content_block: { ...block, ...empty } },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}

export const anthropic: Dialect = {
  path: "/v1/messages",
  keyOf: (headers) => headers["x-api-key"],
  overloaded: { type: "error", error: { type: "overloaded_error", message: "The server is busy." } },

  hear(body, headers) {
    demand(headers["anthropic-version"], "anthropic-version: header is required");
    allowOnly(body, "model max_tokens system messages tools tool_choice temperature stream");
    demand(body.max_tokens >= 1, "max_tokens: Field required");
    demand(!(body.temperature > 1), "temperature: range: 0..1");
    demand(body.messages.at(-1)?.role === "user", "The conversation must end with a user message.");
    for (const [at, message] of body.messages.entries()) checkMessage(message, at, body);
    const blocks = blocksOf(body);
    const uses = ofType(blocks, "tool_use");
    const texts = ofType(blocks, "text");
    demand(new Set(uses.map(({ id }) => id)).size === uses.length, "`tool_use` ids must be unique");
    demand(body.tools?.length || !(uses.length || body.tool_choice), "`tools` must be defined");
    for (const tool of body.tools ?? []) demand(tool.input_schema?.type === "object", "input_schema: Field required");
    for (const { text } of texts) demand(text.trim(), "text content blocks must contain non-whitespace text");
    demand(blocks.filter((block) => block.cache_control).length <= 4, "At most 4 blocks may be cached.");
    return {
      system: body.system?.[0].text,
      texts: texts.filter(({ role }) => role).map(({ text }) => text),
      pictures: ofType(blocks, "image").map(({ source }) => `data:${source.media_type};${source.type},${source.data}`),
      calls: uses.map(({ id, name, input }) => ({ id, name, args: input })),
      results: ofType(blocks, "tool_result").map(({ content }) => content),
      reasoning: ofType(blocks, "thinking").map(({ thinking }) => thinking),
      tools: (body.tools ?? []).map(({ name }) => name),
      forbidden: body.tool_choice?.type === "none",
      limit: body.max_tokens,
    };
  },

  whole: (answer, body) => ({
    type: "message",
    role: "assistant",
    // A call that was cut off comes with what could be parsed of it.
    content: contentOf(answer, body).map(({ json, ...block }) =>
      json === undefined ? block : { ...block, input: json.endsWith("}") ? JSON.parse(json) : {} },
    ),
    stop_reason: stopOf(answer),
    usage: { ...inputUsage, output_tokens: USAGE.output },
  }),

  stream: (answer, body) => [
    { type: "message_start", message: { content: [], stop_reason: null, usage: { ...inputUsage, output_tokens: 1 } } },
    { type: "ping" },
    ...contentOf(answer, body).flatMap(blockEvents),
    {
      type: "message_delta",
      delta: { stop_reason: stopOf(answer) },
      usage: { input_tokens: null, output_tokens: USAGE.output },
    },
    { type: "message_stop" },
  ],
};
