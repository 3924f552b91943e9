import { asModelError, type ModelOptions, modelOver, originOf, type Protocol } from "../adapter.ts";
import type { Model } from "../model.ts";
import { openAiClient } from "../openai-client.ts";
import { diagnose, type Quirk } from "./quirks.ts";
import { chatRequest } from "./request.ts";
import { type ChatState, readChatResponse } from "./response.ts";

/** Chat Completions, as OpenAI and the many servers that imitate it speak it. */
export function openAiChatModel(options: ModelOptions): Model {
  const client = openAiClient(options.endpoint, options.fetch);
  const origin = originOf("openai_compatible", options.endpoint);
  const learnt = new Set<Quirk>();

  const protocol: Protocol = async (request, exchange) => {
    const quirks = new Set(learnt);
    for (;;) {
      try {
        const body = chatRequest(request, options, origin, quirks);
        const response = await client.chat.completions.create(body, { signal: exchange.signal }).asResponse();
        const answer = await readChatResponse(response, request, exchange);
        // Only a guess that worked is kept, so one chat's odd request cannot degrade the model for all.
        for (const quirk of quirks) learnt.add(quirk);
        if ((answer.state as ChatState | undefined)?.reasoning?.reasoning_content) learnt.add("wantsReasoningField");
        return answer;
      } catch (error) {
        const failure = asModelError(error, options.endpoint);
        const quirk = failure.failure === "refused" && diagnose(failure.message, quirks);
        if (!quirk) throw failure;
        quirks.add(quirk);
      }
    }
  };
  return modelOver(protocol, origin, options);
}
