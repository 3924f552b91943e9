import fc from "fast-check";
import { expect, test } from "vitest";
import { readModelText, readUnfinishedText } from "../../../src/lib/text/model-markup.ts";

const TOOLS = ["weather"];

const DRESSED = [
  "<think>Hm</think>\nYes",
  " <thinking>Hm `</thinking><think>Hm</think>Yes",
  "<seed:think>Hm</seed:think>Yes",
  "<thought>Hm</thought>Yes",
  "◁think▷Hm◁/think▷Yes",
  "[THINK]Hm[/THINK]Yes",
  "<|channel>thought\nHm<channel|>Yes",
  "<|channel|>analysis<|message|>Hm<|end|><|start|>assistant<|channel|>final<|message|>Yes<|return|>",
  "<think>Hm <tool_call>{}</tool_call></think><answer>Yes</answer>",
  "Yes\n<think>Hm</think>",
  "Yes<|im_end|>\n<|im_start|>user\nHm",
  "Yes <|eot_id|>",
  "Yes<｜end▁of▁sentence｜>",
  "Yes<end_of_turn>",
  "Yes</s>",
  "<|begin_of_box|>Yes<|end_of_box|>",
];

const CALLS = [
  '<｜DSML｜function_calls>\n<｜DSML｜invoke name="weather">',
  "<｜｜DSML｜｜tool_calls>",
  "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>weather",
  "<|tool_calls_section_begin|><|tool_call_begin|>functions.weather:0",
  '<tool_call>\n{"name": "weather", "arguments": {}}\n</tool_call>',
  "<tool_call>weather\n<arg_key>city</arg_key>",
  '<minimax:tool_call><invoke name="weather">',
  '<function=weather>{"city": "Oslo"}</function>',
  '[TOOL_CALLS]weather[ARGS]{"city": "Oslo"}',
  "<|channel|>commentary to=functions.weather <|constrain|>json<|message|>{}",
  "```tool_code\nprint(default_api.weather())\n```",
  '{"name": "weather", "parameters": {"city": "Oslo"}}',
  '```json\n[{"type": "function", "name": "weather", "arguments": {}}]\n```',
  '[weather(city="Oslo")]',
];

test.each(DRESSED)("%j reads as its answer, and no markup shows while it arrives", (raw) => {
  const { text, leakedCall } = readModelText(raw, TOOLS);
  expect([text.trim(), leakedCall]).toEqual(["Yes", false]);
  for (let end = 0; end <= raw.length; end++)
    expect(readUnfinishedText(raw.slice(0, end), TOOLS).trim()).toMatch(/^(Y|Ye|Yes)?$/);
});

test.each([
  ["Hm</think>Yes", "Yes"],
  ["<thinking>Hm", ""],
  ["One.<think>Hm\nHm</think> Two.", "One.Two."],
])("%j reads as %j", (raw, text) => expect(readModelText(raw).text).toBe(text));

test.each(CALLS)("%j is a call", (raw) => {
  expect(readModelText(raw, TOOLS)).toEqual({ text: "", leakedCall: true });
});

test.each([
  "Write `</think>`.",
  "Use <think>x</think>.",
  "Qwen wraps calls in <tool_call> tags, and ends with <|im_end|> each time.",
  "模板用<|im_end|>结束一轮。",
  "It is <s>old</s>",
  '{"name": "Mira", "arguments": 2}',
  "print(1)",
  "The weather(ish) is fine (really)  today",
])("%j is left as it is", (raw) => expect(readModelText(raw, TOOLS)).toEqual({ text: raw, leakedCall: false }));

test("markup in a code block is content", () => {
  const markup = fc.constantFrom(...[...DRESSED, ...CALLS].filter((raw) => !raw.includes("```")));
  fc.assert(
    fc.property(fc.array(markup), (lines) => {
      const raw = `Like this:\n\`\`\`\n${lines.join("\n")}\n\`\`\`\nDone.`;
      expect(readModelText(raw, TOOLS)).toEqual({ text: raw, leakedCall: false });
    }),
  );
});

test("ordinary text is never changed", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), fc.string(), (one, two) => {
      const raw = `So ${one} ${two}`;
      expect(readModelText(raw, TOOLS)).toEqual({ text: raw, leakedCall: false });
    }),
  );
});
