import type { Model } from "../../api/model.ts";
import { type ModelOptions, modelOver, originOf, type Protocol } from "../adapter.ts";
import { openAiClient } from "../openai-client.ts";
import { Quirks } from "../quirks.ts";
import { CURABLE, chatRequest } from "./request.ts";
import { type ChatState, readChatResponse } from "./response.ts";

/** Chat Completions, as OpenAI and the many servers that imitate it speak it. */
export function openAiChatModel(options: ModelOptions): Model {
  const post = openAiClient(options.endpoint, options.fetch);
  const origin = originOf("openai_compatible", options.endpoint);
  const known = new Quirks(options.endpoint, CURABLE);

  const protocol: Protocol = (request, exchange) =>
    known.workAround(async (quirks) => {
      const body = chatRequest(request, options, origin, quirks);
      const response = await post("/chat/completions", body, exchange.signal);
      const answer = await readChatResponse(response, request, exchange);
      if ((answer.state as ChatState | undefined)?.reasoning?.reasoning_content) known.learn("wantsReasoningField");
      return answer;
    });
  return modelOver(protocol, origin, options);
}
