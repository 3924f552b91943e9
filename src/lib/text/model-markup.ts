// A server without the right parser leaves its chat template's markup in the answer.

const THOUGHT = "(?:\\w+:)?(?:think|thinking|thought|reasoning)";
const OPENER = new RegExp(
  `<${THOUGHT}>|◁think▷|\\[THINK]|<\\|channel>thought|<\\|begin_of_thought\\|>|(?:<\\|start\\|>assistant)?<\\|channel\\|>analysis`,
);
const CLOSER = new RegExp(
  `</${THOUGHT}>|◁/think▷|\\[/THINK]|<channel\\|>|<\\|end_of_thought\\|>|<\\|end\\|>(?=<\\|(?:start|channel)\\|>)`,
);
const LEADING_OPENER = new RegExp(`^\\s*(?:${OPENER.source})`);
const LATER_BLOCK = new RegExp(
  `(?<=^|[.!?:。！？：])(?:${OPENER.source})[\\s\\S]*?(?:${CLOSER.source}|$(?![\\s\\S]))\\s*`,
  "gm",
);

/** The start of a call. A plain tag counts only before something like a name or arguments, since prose may name it. */
const CALL = new RegExp(
  [
    /<\/?[|｜ ]{1,4}DSML/, // DeepSeek
    /<[|｜](?:tool[_▁]calls?|python_tag|action_start|FunctionCallBegin|START_ACTION)/, // Kimi, Gemma, Llama and others
    /<(?:\w+:)?(?:tool|function)_(?:calls?|use|code)>(?=\s*(?:[<{[]|[\w.-]+\s*(?:[<{(]|$)|$))/, // Qwen, GLM, MiniMax
    /<(?:\w+:)?invoke name=|<function=[\w.-]+|<start_function_call>/,
    /\[TOOL_CALLS?]/, // Mistral
    /(?:<\|start\|>assistant)?(?:<\|channel\|>\w+ )?\bto=functions\./, // gpt-oss
  ]
    .map(({ source }) => source)
    .join("|"),
);
/** Gemini's and Gemma's way to call. */
const CALL_FENCE = /^```tool_(?:code|call)\b/m;
/** A whole answer that is one call in JSON or Python. It counts only with the name of a tool that is on offer. */
const BARE_CALL =
  /^(?:```\w{0,12}\s*)?(?:\[\s*)?(?:\{[\s\S]{0,80}?"(?:name|tool)":\s*"([\w-]+)"\s*(?:,\s*"(?:arguments|parameters|args)"[\s\S]*)?\}|(?:\w{1,20}\.)?([\w-]{1,64})\([^\n]*\))[\s\]`]*$/;

const TOKEN = /<[|｜][\w▁]{1,40}[|｜]>|<(?:(?:start|end)_of_turn|(?:\w+:)?eos|turn\|)>/g;
const ENDS_TURN = /im_end|eo[stm]|<\|(?:end|return|user|observation)\|>|end[_▁]?of[_▁]?(?:text|turn|sentence)|turn\|/i;
const HEADER = /^\s*(?:<\|(?:im_)?start\|>assistant\s*|<start_of_turn>model\s*)?(?:<\|channel\|>final<\|message\|>)?/;
const WRAPPER = /^<(answer|final)>([\s\S]*?)(?:<\/\1>\s*)?$/;
/** What could still grow into any of these. */
const BEGUN =
  /(?:(?:<\|(?:start|im_start|channel)\|?>\w* ?){1,2}(?:<[\w|]*)?|<\/?[\w:|｜▁]{0,40}(?: name)?|◁\/?\w{0,5}|\[\/?[A-Z_]{0,12})$/;
const BEGUN_CHARS = 60;
const CODE = /(```|~~~)[\s\S]*?(?:\1|$)|``[^\n]{1,200}?``|`[^`\n]*`/g;

/** The same length, with code blanked out: markup in code is what the answer is about. */
function outsideCode(text: string): string {
  return text.replace(CODE, (code) => "·".repeat(code.length));
}

function searchProse(text: string, pattern: RegExp): number {
  return text.search(pattern) < 0 ? -1 : outsideCode(text).search(pattern);
}

function afterCloser(text: string, from = 0): string {
  const closer = CLOSER.exec(text.slice(from));
  return closer ? text.slice(from + closer.index + closer[0].length).trimStart() : "";
}

/** A block that never closes is all reasoning. */
function withoutReasoning(raw: string): string {
  let text = raw;
  // Some templates put the opening tag in the prompt.
  const closer = searchProse(text, CLOSER);
  if (closer >= 0 && !OPENER.test(text.slice(0, closer))) text = afterCloser(text, closer);
  while (LEADING_OPENER.test(text)) text = afterCloser(text);
  if (!OPENER.test(text)) return text;
  let [kept, from] = ["", 0];
  for (const block of outsideCode(text).matchAll(LATER_BLOCK)) {
    kept += text.slice(from, block.index);
    from = block.index + block[0].length;
  }
  return kept + text.slice(from);
}

function isNamedInSentence(before: string, after: string): boolean {
  return /\p{sc=Han}/u.test(before) ? /^\p{scx=Han}/u.test(after) : /[ ("“]/.test(before) && /^ ?[^\s<]/.test(after);
}

/** What follows the end of a turn is the model playing the next speaker. */
function withoutTokens(text: string): string {
  if (text.search(TOKEN) < 0) return text;
  let [kept, from] = ["", 0];
  for (const { 0: token, index } of outsideCode(text).matchAll(TOKEN)) {
    const end = index + token.length;
    if (isNamedInSentence(text[index - 1] ?? "", text.slice(end, end + 2))) continue;
    kept += text.slice(from, index);
    if (ENDS_TURN.test(token) && kept.trim()) return kept;
    from = end;
  }
  return kept + text.slice(from);
}

function callStart(text: string, tools: readonly string[]): number {
  const [, inJson, inPython] = BARE_CALL.exec(text.trim()) ?? [];
  if (tools.includes(inJson ?? inPython ?? "")) return 0;
  const starts = [searchProse(text, CALL), text.search(CALL_FENCE)].filter((at) => at >= 0);
  return starts.length ? Math.min(...starts) : -1;
}

export interface ModelText {
  /** What is meant for the reader. */
  text: string;
  /** The model went on to write a tool call as text, so what it said before is no answer. */
  leakedCall: boolean;
}

/** A model's answer without reasoning, template tokens, or tool calls written as text. `tools` are those it was offered. */
export function readModelText(raw: string, tools: readonly string[] = []): ModelText {
  const said = withoutReasoning(raw).replace(HEADER, "");
  const call = callStart(said, tools);
  const text = withoutTokens(call < 0 ? said : said.slice(0, call)).replace(WRAPPER, "$2");
  return { text: text.includes("<s>") ? text : text.replace(/(?:<\/s>|\[e~\[)\s*$/, ""), leakedCall: call >= 0 };
}

/** The same for an answer that is still arriving: what could yet turn out to be markup is held back. */
export function readUnfinishedText(raw: string, tools: readonly string[] = []): string {
  const begun = BEGUN.exec(raw.slice(-BEGUN_CHARS))?.[0].length ?? 0;
  const { text } = readModelText(raw.slice(0, raw.length - begun), tools);
  const start = text.slice(0, 100).replace(/^(?:`{1,3}(?:json|tool_?\w*)?\s*)?(?:\[\s*)?/, "");
  const mayBeCall = !start || start.startsWith("{") || tools.some((name) => start.startsWith(`${name}(`));
  return tools.length && mayBeCall ? "" : text;
}
