// A rich message as Markdown-like text. Its blocks nest freely and new kinds keep coming, so it is read by its fields.

type Node = Record<string, unknown>;

/** Deeper than Telegram lets anyone nest. */
const MAX_DEPTH = 50;

const isNode = (value: unknown): value is Node => typeof value === "object" && value !== null;
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const lines = (...parts: string[]): string => parts.filter(Boolean).join("\n");

export function richTextOf(value: unknown, depth = 0): string {
  if (typeof value === "string") return value;
  if (!isNode(value) || depth > MAX_DEPTH) return "";
  if (Array.isArray(value)) return value.map((part) => richTextOf(part, depth + 1)).join("");
  if (typeof value.expression === "string") return `$${value.expression}$`;
  const words = richTextOf(value.text ?? value.alternative_text ?? value.button, depth + 1);
  const target = value.url ?? value.email_address ?? value.phone_number;
  if (typeof target === "string" && target !== words) return `${words} (${target})`;
  if (value.type === "code") return `\`${words}\``;
  return value.type === "strikethrough" ? `~~${words}~~` : words;
}

function itemOf(item: unknown, depth: number): string {
  if (!isNode(item)) return "";
  const box = item.has_checkbox ? (item.is_checked ? "[x] " : "[ ] ") : "";
  return `${richTextOf(item.label) || "-"} ${box}${blocksOf(item.blocks, depth).replaceAll("\n", "\n  ")}`;
}

function bodyOf(block: Node, depth: number): string {
  const text = richTextOf(block.text);
  if (block.type === "pre") return `\`\`\`${richTextOf(block.language)}\n${text}\n\`\`\``;
  if (block.type === "heading") return `# ${text}`;
  if (block.type === "divider") return "---";
  if (typeof block.expression === "string") return `$$${block.expression}$$`;
  if (isNode(block.location)) return `[location ${block.location.latitude}, ${block.location.longitude}]`;
  const body = lines(
    richTextOf(block.summary),
    text,
    blocksOf(block.blocks, depth),
    ...listOf(block.items).map((item) => itemOf(item, depth)),
    ...listOf(block.cells).map(
      (row) =>
        `| ${listOf(row)
          .map((cell) => richTextOf(cell))
          .join(" | ")} |`,
    ),
    ...listOf(block.buttons).map((button) => richTextOf(button)),
  );
  return String(block.type).endsWith("quote") ? body.replace(/^/gm, "> ") : body;
}

export function blocksOf(blocks: unknown, depth = 0): string {
  if (depth > MAX_DEPTH) return "";
  const write = (block: Node): string => {
    const credit = richTextOf(block.credit ?? (isNode(block.caption) ? block.caption.credit : undefined));
    return lines(bodyOf(block, depth + 1), richTextOf(block.caption), credit && `— ${credit}`);
  };
  return lines(...listOf(blocks).filter(isNode).map(write));
}

/** Every object in it, such as the blocks that hold files and the spans that name a user. */
export function* nodesIn(value: unknown, depth = 0): Generator<Node> {
  if (!isNode(value) || depth > 2 * MAX_DEPTH) return;
  if (!Array.isArray(value)) yield value;
  for (const child of Object.values(value)) yield* nodesIn(child, depth + 1);
}
