// Reads a rich message of blocks as the Bot API does, with its required fields and its limits.

const BLOCK_FIELDS = {
  paragraph: ["text"],
  heading: ["text", "size"],
  pre: ["text"],
  divider: [],
  mathematical_expression: ["expression"],
  blockquote: ["blocks"],
  table: ["cells"],
};
const TEXT_FIELDS = {
  bold: ["text"],
  italic: ["text"],
  strikethrough: ["text"],
  code: ["text"],
  url: ["text", "url"],
  mention: ["text", "username"],
  text_mention: ["text", "user"],
  mathematical_expression: ["expression"],
};

/** Returns its blocks and all its words. `refusal` makes the error to throw. */
export function readRichMessage({ blocks }, refusal: (reason: string) => Error) {
  let count = 0;
  const check = (holds, reason: string) => {
    if (!holds) throw refusal(reason);
  };
  const checkNode = (node, fields, what: string, depth: number) => {
    check(fields[node.type], `can't parse ${what}: Unsupported type`);
    for (const field of fields[node.type]) check(field in node, `can't parse ${what}: Can't find field "${field}"`);
    check(depth <= 16, "RICH_MESSAGE_DEPTH_INVALID");
  };
  const wordsOf = (text, depth: number): string => {
    if (typeof text === "string") return text;
    if (Array.isArray(text)) return text.map((part) => wordsOf(part, depth)).join("");
    checkNode(text, TEXT_FIELDS, "RichText", depth);
    check(!text.url || new URL(text.url).hostname.includes("."), "Wrong HTTP URL");
    return text.expression ?? wordsOf(text.text, depth + 1);
  };
  const rowOf = (cells, depth: number): string => {
    count++;
    check(cells.length <= 20, "RICH_MESSAGE_TABLE_COLS_TOO_MANY");
    check(
      cells.every(({ align, valign }) => align && valign),
      "can't parse PageBlockTableCell",
    );
    return cells.map(({ text = "" }) => wordsOf(text, depth)).join(" | ");
  };
  const textOf = (block, depth: number): string => {
    count++;
    checkNode(block, BLOCK_FIELDS, "InputRichBlock", depth);
    check(block.type !== "heading" || (block.size >= 1 && block.size <= 6), "invalid heading size");
    const inner =
      block.blocks?.map((each) => textOf(each, depth + 1)) ?? block.cells?.map((row) => rowOf(row, depth + 1));
    return inner?.join("\n") ?? block.expression ?? wordsOf(block.text ?? "", depth + 1);
  };
  check(blocks?.length, "RICH_MESSAGE_CONTENT_REQUIRED");
  const text = blocks.map((block) => textOf(block, 1)).join("\n");
  check(count <= 500, "RICH_MESSAGE_BLOCKS_TOO_MANY");
  return { blocks, text };
}
