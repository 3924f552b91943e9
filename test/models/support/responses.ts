// The Responses API as OpenAI checks it when nothing is stored.
import { allowOnly, bearer, type Dialect, demand, LEGAL_NAME, piecesOf, sign, USAGE } from "./dialect.ts";

const encrypt = (model, text) => `${sign(model)}${text}`;

function outputOf({ text, calls = [], reasoning }, { model, include }) {
  const encrypted_content = include?.includes("reasoning.encrypted_content") ? encrypt(model, reasoning) : null;
  const content = [{ type: "output_text", text, annotations: [] }];
  return [
    ...(reasoning ? [{ type: "reasoning", id: "rs_1", summary: [], encrypted_content }] : []),
    ...(text ? [{ type: "message", id: "msg_1", role: "assistant", status: "completed", content }] : []),
    ...calls.map(([id, name, args]) => ({ type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: args })),
  ];
}

function checkItem(item, at, { input, model }) {
  const partners = input.filter((other) => other.call_id === item.call_id).map(({ type }) => type);
  if (item.call_id !== undefined) {
    demand(item.call_id.length <= 64, `Invalid 'input[${at}].call_id': string too long.`);
    demand(partners.join() === "function_call,function_call_output", `No tool output found for ${item.call_id}.`);
  }
  if (item.type === "function_call") {
    demand(LEGAL_NAME.test(item.name), `Invalid 'input[${at}].name': string does not match pattern.`);
    demand(!item.id || item.id.startsWith("fc"), `Invalid 'input[${at}].id': expected an ID that begins with 'fc'.`);
  }
  if (item.type === "reasoning") {
    demand(item.encrypted_content, `Item with id '${item.id}' not found.`);
    demand(item.encrypted_content.startsWith(sign(model)), "invalid_encrypted_content");
    demand(input[at + 1]?.id, `Item '${item.id}' was provided without its required following item.`);
  }
  const legal = item.role === "user" ? /^input_(text|image)$/ : /^output_text$/;
  if (Array.isArray(item.content)) for (const { type } of item.content) demand(legal.test(type), `Invalid '${type}'.`);
}

export const responses: Dialect = {
  path: "/v1/responses",
  keyOf: bearer,
  overloaded: {
    type: "response.failed",
    response: { status: "failed", output: [], error: { code: "server_error", message: "The server is busy." } },
  },

  hear(body) {
    allowOnly(body, "model instructions input tools tool_choice store include max_output_tokens temperature stream");
    demand(!(body.max_output_tokens < 16), "Invalid 'max_output_tokens': integer below minimum value.");
    for (const { name, strict, parameters } of body.tools ?? []) {
      demand(LEGAL_NAME.test(name ?? ""), "Missing required parameter: 'tools[0].name'.");
      demand(!strict || parameters.additionalProperties === false, `Invalid schema for function '${name}'.`);
    }
    for (const [at, item] of body.input.entries()) checkItem(item, at, body);
    const all = (type) => body.input.filter((item) => item.type === type);
    const spoken = body.input.filter(({ role }) => role);
    const parts = spoken.flatMap(({ content }) => (Array.isArray(content) ? content : [{ text: content }]));
    return {
      system: body.instructions,
      texts: parts.flatMap((part) => part.text ?? []),
      pictures: parts.flatMap((part) => part.image_url ?? []),
      calls: all("function_call").map((call) => ({
        id: call.call_id,
        name: call.name,
        args: JSON.parse(call.arguments),
      })),
      results: all("function_call_output").map(({ output }) => output),
      reasoning: all("reasoning").map((item) => item.encrypted_content.replace(sign(body.model), "")),
      tools: (body.tools ?? []).map(({ name }) => name),
      forbidden: body.tool_choice === "none",
      limit: body.max_output_tokens,
    };
  },

  whole: (answer, body) => ({
    object: "response",
    status: answer.truncated || answer.filtered ? "incomplete" : "completed",
    incomplete_details: answer.filtered
      ? { reason: "content_filter" }
      : answer.truncated
        ? { reason: "max_output_tokens" }
        : null,
    error: null,
    output: outputOf(answer, body),
    usage: {
      input_tokens: USAGE.input,
      input_tokens_details: { cached_tokens: USAGE.cached },
      output_tokens: USAGE.output,
    },
  }),

  stream(answer, body) {
    const response = responses.whole(answer, body);
    const deltas = (type, text) => piecesOf(text).map((delta) => ({ type: `response.${type}.delta`, delta }));
    return [
      { type: "response.created", response: { status: "in_progress", output: [], error: null, usage: null } },
      ...response.output.flatMap((item) => [
        { type: "response.output_item.added", item: { type: item.type, id: item.id } },
        ...deltas("output_text", item.content?.[0].text),
        ...deltas("function_call_arguments", item.arguments),
        { type: "response.output_item.done", item },
      ]),
      { type: `response.${response.status}`, response },
    ];
  },
};
