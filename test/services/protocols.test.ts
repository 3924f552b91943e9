// The adapters' contract against llama.cpp, whose server speaks all three protocols.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PROVIDERS } from "../../src/config/schema.ts";
import { anyServerContract, historyContract } from "../models/contract.ts";
import { asker, user } from "../models/support/server.ts";
import { startLlama } from "./support/llama.ts";

/**
 * Over Messages the server moves a tool result behind the question that follows it, and drops `tool_choice: none`.
 * The small model then gives these histories no text.
 */
const LEFT_OUT = {
  anthropic: [
    "a round that no answer followed",
    "a round and an empty answer",
    "foreign and repeated ids",
    "half an emoji",
  ],
};

let llama: Awaited<ReturnType<typeof startLlama>>;
beforeAll(async () => {
  const moreOptions = ["--chat-template-file", "test/services/support/llama-tools.jinja"];
  llama = await startLlama({ contextTokens: 1024, moreOptions });
});
afterAll(() => llama?.stop());

describe.each(PROVIDERS.toSorted())("%s", (provider) => {
  const open = (config) => asker(provider, llama.env.LLM_API_BASE, { config: { LLM_MAX_TOKENS: 40, ...config } });

  describe.each([true, false])("streaming: %s", (STREAM_ENABLED) => {
    anyServerContract((_, config) => open({ STREAM_ENABLED, ...config }));

    test("a prompt longer than the window is an overflow", async () => {
      await expect(open({ STREAM_ENABLED })("word ".repeat(2000))).rejects.toMatchObject({ failure: "overflow" });
    });

    test("a picture for a model without vision is refused", async () => {
      const question = user("What is this?", { pictures: [{ mimeType: "image/png", base64: "AAAA" }] });
      await expect(open({ STREAM_ENABLED })([question])).rejects.toMatchObject({ failure: "refused" });
    });
  });

  // Once is enough: streaming does not change how a history is sent.
  historyContract((_, config) => open(config), LEFT_OUT[provider]);
});
