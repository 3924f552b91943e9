import type { Model } from "../../api/model.ts";
import { type ModelOptions, modelOver, originOf, type Protocol } from "../adapter.ts";
import { openAiClient } from "../openai-client.ts";
import { Quirks } from "../quirks.ts";
import { CURABLE, responsesRequest } from "./request.ts";
import { readResponse } from "./response.ts";

/** OpenAI's Responses API, with nothing stored at the server. */
export function openAiResponsesModel(options: ModelOptions): Model {
  const post = openAiClient(options.endpoint, options.fetch);
  const origin = originOf("openai_responses", options.endpoint);
  const known = new Quirks(options.endpoint, CURABLE);

  const protocol: Protocol = (request, exchange) =>
    known.workAround(async (quirks) => {
      const body = responsesRequest(request, options, origin, quirks);
      const response = await post("/responses", body, exchange.signal);
      const answer = await readResponse(response, request, exchange);
      // llama.cpp calls an answer complete even when the limit cut it.
      const reachedLimit = answer.finish === "completed" && answer.usage?.output === body.max_output_tokens;
      return reachedLimit ? { ...answer, finish: "max_output_tokens" } : answer;
    });
  return modelOver(protocol, origin, options);
}
