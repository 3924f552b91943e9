// Chat Completions as OpenAI and Mistral check it, with OpenRouter's signed reasoning.
import { allowOnly, bearer, type Dialect, demand, LEGAL_NAME, piecesOf, sign, USAGE } from "./dialect.ts";

const usage = {
  prompt_tokens: USAGE.input,
  completion_tokens: USAGE.output,
  prompt_tokens_details: { cached_tokens: USAGE.cached },
};
const finishOf = ({ truncated, filtered, calls }) =>
  filtered ? "content_filter" : truncated ? "length" : calls ? "tool_calls" : "stop";
const toolCall = ([id, name, args]) => ({ id, type: "function", function: { name, arguments: args } });
const detail = (fields) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });

function checkOrder(messages) {
  let waiting = [];
  for (const [at, { role, content, tool_calls = [], tool_call_id }] of messages.entries()) {
    demand(role !== "user" || messages[at - 1]?.role !== "tool", "Unexpected role 'user' after role 'tool'");
    demand(content?.length || tool_calls.length, "A message is empty.");
    if (role === "tool") demand(waiting.shift() === tool_call_id, "A tool message answers no call.");
    else demand(!waiting.length, "A call has no tool message.");
    waiting = [...waiting, ...tool_calls.map((call) => call.id)];
  }
  demand(!waiting.length, "A call has no tool message.");
}

export const chat: Dialect = {
  path: "/v1/chat/completions",
  keyOf: bearer,
  overloaded: { error: { message: "The server is busy.", type: "server_error" } },

  hear(body) {
    allowOnly(body, "model messages tools tool_choice max_tokens temperature stream stream_options");
    demand(body.stream || !body.stream_options, "'stream_options' is only allowed when 'stream' is enabled.");
    demand(body.tools?.length || !(body.tools || body.tool_choice), "'tools' may not be empty.");
    const [system, ...messages] = body.messages;
    checkOrder(messages);
    const spoken = messages.filter(({ role, content }) => role !== "tool" && content);
    const parts = spoken.flatMap(({ content }) => (Array.isArray(content) ? content : [{ text: content }]));
    const calls = messages.flatMap((message) => message.tool_calls ?? []);
    const details = messages.flatMap((message) => message.reasoning_details ?? []);
    for (const { id, function: fn } of calls) demand(id.length <= 40 && LEGAL_NAME.test(fn.name), "Invalid call.");
    for (const { text, signature } of details) demand(signature === sign(body.model, text), "Invalid signature.");
    return {
      system: system.content,
      texts: parts.flatMap((part) => part.text ?? []),
      pictures: parts.flatMap((part) => part.image_url?.url ?? []),
      calls: calls.map(({ id, function: fn }) => ({ id, name: fn.name, args: JSON.parse(fn.arguments) })),
      results: messages.filter(({ role }) => role === "tool").map(({ content }) => content),
      reasoning: details.map(({ text }) => text),
      tools: (body.tools ?? []).map((tool) => tool.function.name),
      forbidden: body.tool_choice === "none",
      limit: body.max_tokens,
    };
  },

  whole(answer, { model }) {
    const { text, calls, reasoning } = answer;
    const signed = reasoning && detail({ text: reasoning, signature: sign(model, reasoning) });
    const message = { role: "assistant", content: text ?? null, tool_calls: calls?.map(toolCall), ...signed };
    return { choices: [{ message, finish_reason: finishOf(answer) }], usage };
  },

  stream(answer, { model, stream_options }) {
    const { text, calls = [], reasoning } = answer;
    const deltas = [
      ...piecesOf(reasoning).map((piece) => detail({ text: piece })),
      ...(reasoning ? [detail({ signature: sign(model, reasoning) })] : []),
      ...piecesOf(text).map((content) => ({ content })),
      ...calls.flatMap(([id, name, args], index) => [
        { tool_calls: [{ index, ...toolCall([id, name, ""]) }] },
        ...piecesOf(args).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
    ];
    return [
      ...deltas.map((delta) => ({ choices: [{ delta }] })),
      { choices: [{ delta: {}, finish_reason: finishOf(answer) }], ...(stream_options?.include_usage && { usage }) },
      "[DONE]",
    ];
  },
};
