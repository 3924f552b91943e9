// A scripted Chat Completions server. It refuses the histories that strict providers refuse.
import { type Handler, sendJson, sleep } from "./helpers.ts";
import { faultInTools } from "./tool-faults.ts";

const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "");

function faultIn(messages) {
  let unanswered = [];
  if (messages.some(({ role }, at) => role === "user" && messages[at - 1]?.role === "tool"))
    return "Unexpected role 'user' after role 'tool'";
  for (const message of [...messages, { role: "end", content: "." }]) {
    if (!textOf(message).isWellFormed()) return "invalid surrogate in a message";
    if (message.role === "tool") {
      if (!unanswered.includes(message.tool_call_id)) return "a tool message has no matching call";
      unanswered = unanswered.filter((id) => id !== message.tool_call_id);
    } else if (unanswered.length) return "a tool call has no result";
    else if (!message.content && !message.tool_calls?.length) return "a message is empty";
    else unanswered = (message.tool_calls ?? []).map((call) => call.id);
  }
}

/** What a script answers with. */
export interface Step {
  text?: string;
  calls?: [name: string, args: object | string][];
  /** More fields for the message, such as `reasoning_content`. */
  fields?: object;
  /** The total to report. */
  tokens?: number;
  /** More fields for `usage`, such as a price. */
  billed?: object;
  /** Milliseconds between streamed pieces of 20 characters. */
  pace?: number;
  finish?: string;
  status?: number;
  /** The error's message, or the whole of it. */
  error?: string | object;
  headers?: object;
}

export class FakeModel {
  /** `{ body, key, path, tools, system, prompt, question, results, aborted }` for each request. */
  requests = [];
  /** Malformed requests. The test world fails a test that caused one. */
  faults: string[] = [];
  script: (request) => Step | Promise<Step> = () => ({ text: "ok" });
  #calls = 0;

  handler: Handler = async (incoming, response) => {
    if (incoming.method === "GET")
      return sendJson(response, 200, { data: [{ id: "test-model" }, { id: "demo-model" }] });
    const body = JSON.parse(incoming.body.toString());
    const asked = body.messages.findLastIndex((message) => message.role === "user");
    const request = {
      body,
      path: incoming.url,
      key: incoming.headers.authorization?.replace("Bearer ", ""),
      tools: (body.tools ?? []).map((tool) => tool.function.name),
      system: textOf(body.messages[0]),
      prompt: body.messages.map(textOf).join("\n"),
      question: textOf(body.messages[asked]),
      results: body.messages
        .slice(asked)
        .filter((message) => message.role === "tool")
        .map(textOf),
      aborted: false,
    };
    response.once("close", () => Object.assign(request, { aborted: !response.writableEnded }));
    this.requests.push(request);
    const fault = faultIn(body.messages) ?? faultInTools((body.tools ?? []).map((tool) => tool.function));
    if (fault) this.faults.push(fault);
    const step = fault ? { status: 400, error: fault } : await this.script(request);
    const error = typeof step.error === "object" ? step.error : { message: step.error ?? "failure" };
    if (step.status) return sendJson(response, step.status, { error }, step.headers);
    await this.#answer(step, body, response);
  };

  async #answer({ text, calls, fields, tokens = 100, billed, pace, finish }: Step, body, response) {
    const tool_calls = calls?.map(([name, args], index) => ({
      index,
      id: `call_${++this.#calls}`,
      type: "function",
      function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
    }));
    const finish_reason = finish ?? (calls ? "tool_calls" : "stop");
    const usage = {
      prompt_tokens: tokens - 10,
      completion_tokens: 10,
      prompt_tokens_details: { cached_tokens: 30 },
      ...billed,
    };
    if (!body.stream) {
      return sendJson(response, 200, {
        choices: [{ message: { content: text, tool_calls, ...fields }, finish_reason }],
        usage,
      });
    }
    const emit = (chunk) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    emit({ choices: [{ delta: { role: "assistant", ...fields } }] });
    for (const content of text?.match(/[\s\S]{1,20}/gu) ?? []) {
      emit({ choices: [{ delta: { content } }] });
      if (pace) await sleep(pace);
    }
    emit({ choices: [{ delta: { tool_calls }, finish_reason }] });
    if (body.stream_options?.include_usage) emit({ choices: [], usage });
    response.end("data: [DONE]\n\n");
  }
}

/** A script behind DeepSeek's filter, which judges the whole prompt. */
export const filtering =
  (word: string, script: FakeModel["script"]): FakeModel["script"] =>
  (request) =>
    request.prompt.includes(word)
      ? { status: 400, error: { message: "Content Exists Risk", type: "invalid_request_error" } }
      : script(request);

/** For a script that must not answer. */
export const never = () => new Promise<Step>(() => {});
