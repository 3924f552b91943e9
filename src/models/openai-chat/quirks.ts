import { STALE_REASONING } from "../quirks.ts";

const symptoms = {
  refusesReasoning:
    /reasoning(_content|_text|_details)?\W.{0,60}(unsupported|not (allowed|permitted|supported))|(unsupported|unknown|unrecognized|unexpected|extra).{0,80}reasoning/i,
  wantsReasoningField:
    /reasoning_content.*(passed back|missing|required|must)|(missing|must|requires?).{0,40}reasoning_content/i,
  staleReasoning: STALE_REASONING,
  wantsSignatures: /thought_signature/i,
  wantsCompletionTokens:
    /max_tokens.*(not supported|unsupported|max_completion_tokens)|(unsupported|unknown).{0,30}max_tokens/i,
  refusesStreamOptions: /stream_options|include_usage/i,
  refusesTemperature: /temperature/i,
  wantsShortIds: /tool.?call.?id.*(length|too long|alphanumeric|a-z)|tool_calls.*\.id.*(length|too long)/i,
  wantsJsonResults: /function_response|tool (result|message|response).*json/i,
  wantsAlternatingRoles: /must alternate|successive (user|assistant)/i,
  refusesToolChoice: /tool_choice(?!.*(enable-auto-tool|tool-call-parser))/i,
  refusesTools:
    /(not|n't) support.{0,20}(tools?|function)|(tools?|function).{0,30}(not (supported|enabled)|unsupported|requires)|no endpoints.*tool use/i,
};

export type Quirk = keyof typeof symptoms;

export const SYMPTOMS: Record<Quirk, RegExp> = symptoms;
