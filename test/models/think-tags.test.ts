import { expect, test } from "vitest";
import { withoutThinking } from "../../src/models/think-tags.ts";

test.each([
  ["<think>Hm</think>\nYes", "Yes"],
  ["Hm</think>Yes", "Yes"],
  ["<thinking>Hm", ""],
  ["Write `</think>`.", "Write `</think>`."],
  ["Use <think>x</think>.", "Use <think>x</think>."],
])("%j reads as %j", (text, answer) => expect(withoutThinking(text)).toBe(answer));

test("no part of the reasoning shows while it arrives", () => {
  const block = " <think>Hm</think>";
  for (let end = 0; end <= block.length; end++) expect(withoutThinking(block.slice(0, end), true)).toBe("");
});
