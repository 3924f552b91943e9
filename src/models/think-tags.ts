const OPEN = /^\s*<(think|thinking)>/;

/**
 * The answer without the reasoning that some servers leave in front of it. A block that never closes is all
 * reasoning. While the text is `unfinished`, what could still become an opening tag is held back.
 */
export function withoutThinking(text: string, unfinished = false): string {
  const tag = OPEN.exec(text)?.[1];
  if (!tag && unfinished && "<thinking>".startsWith(text.trimStart())) return "";
  const close = `</${tag ?? "think"}>`;
  const end = text.indexOf(close);
  if (end < 0) return tag ? "" : text;
  // Some templates put the opening tag in the prompt. A closing tag in code, or one that has its opener, is content.
  const before = text.slice(0, end);
  const inCode = (before.match(/`+/g)?.length ?? 0) % 2 === 1;
  if (!tag && (inCode || before.includes("<think>"))) return text;
  return text.slice(end + close.length).trimStart();
}
