// Blocks as a rich message. Telegram is given no markup to parse and looks for no entities, so the model's words
// cannot make it fetch a picture, show a button or notify anyone.
import type { InputRichBlock, InputRichMessage, RichText as RichWords } from "grammy/types";
import { type Capabilities, DeliveryError } from "../../api/channel.ts";
import type { Block, Phrase, Span } from "../../lib/text/blocks.ts";
import { errorCode, isRefusal, type TelegramClient } from "./client.ts";
import { addressed, aimedAt, delivering, markup, replying } from "./delivery.ts";

const MAX_BLOCKS = 500;
/** Telegram's largest are too large for a chat. */
const HEADING_SIZES = [3, 4, 5] as const;

function wrapped(text: RichWords, span: Span, words: string): RichWords {
  switch (span.type) {
    case "formula":
      return { type: "mathematical_expression", expression: span.latex };
    case "text_link":
      return { type: "url", text, url: span.url };
    case "mention":
      return { type: "text_mention", text, user: { id: Number(span.user), is_bot: false, first_name: words } };
    case "username":
      return { type: "mention", text, username: span.name.slice(1) };
    case "pre":
      return { type: "code", text };
    case "blockquote":
      return text;
    default:
      return { type: span.type, text };
  }
}

/** Spans may overlap and Telegram's must nest, so the text is cut wherever one starts or ends. */
function wordsOf({ text, spans }: Phrase): RichWords {
  const cuts = [...new Set([0, ...spans.flatMap(({ offset, length }) => [offset, offset + length]), text.length])].sort(
    (a, b) => a - b,
  );
  // A formula takes the place of its words, so it goes innermost.
  const ordered = spans.toSorted((a, b) => Number(b.type === "formula") - Number(a.type === "formula"));
  const pieces = cuts.slice(1).map((end, index) => {
    const words = text.slice(cuts[index], end);
    return ordered
      .filter(({ offset, length }) => offset < end && end <= offset + length)
      .reduce<RichWords>((inner, span) => wrapped(inner, span, words), words);
  });
  return pieces.length > 1 ? pieces : (pieces[0] ?? "");
}

function blockOf(block: Block): InputRichBlock {
  switch (block.type) {
    case "paragraph":
      return { type: "paragraph", text: wordsOf(block.content) };
    case "heading":
      return { type: "heading", size: HEADING_SIZES[block.level - 1] ?? 6, text: wordsOf(block.content) };
    case "code":
      return { type: "pre", text: block.text, language: block.language };
    case "formula":
      return { type: "mathematical_expression", expression: block.latex };
    case "quote":
      return { type: "blockquote", blocks: block.blocks.map(blockOf) };
    case "rule":
      return { type: "divider" };
    case "table": {
      const cells = block.rows.map((row, at) =>
        row.map((cell, column) => ({
          text: wordsOf(cell),
          align: block.columns[column] ?? "left",
          valign: "top" as const,
          ...(at === 0 && { is_header: true as const }),
        })),
      );
      return { type: "table", cells, is_bordered: true };
    }
  }
}

/** Telegram counts rows and what is quoted too. */
function countOf(blocks: Block[]): number {
  const inside = (block: Block): number => {
    if (block.type === "table") return block.rows.length;
    return block.type === "quote" ? countOf(block.blocks) : 0;
  };
  return blocks.reduce((sum, block) => sum + 1 + inside(block), 0);
}

export function blockMessages(client: TelegramClient): Capabilities["blocks"] {
  /** Any refusal leaves the message to the plain form, whose own tells whether the chat is gone, moved or muted. */
  async function attempt<Result>(
    blocks: Block[],
    call: (message: InputRichMessage) => Promise<Result>,
  ): Promise<Result> {
    if (countOf(blocks) > MAX_BLOCKS) throw new DeliveryError({ kind: "refused" }, "too large for a rich message");
    return call({ blocks: blocks.map(blockOf), skip_entity_detection: true }).catch((error: unknown) => {
      const code = errorCode(error) ?? 500;
      if (code < 500 && code !== 429) throw new DeliveryError({ kind: "refused" }, client.explain(error));
      return delivering(client, Promise.reject(error));
    });
  }
  return {
    send: (to, blocks, { keyboard, replyTo }) =>
      attempt(blocks, async (rich_message) => {
        const message = {
          ...addressed(to),
          rich_message,
          reply_markup: markup(keyboard),
          reply_parameters: replying(replyTo),
        };
        return String((await client.call((api, signal) => api.sendRichMessage(message, signal))).message_id);
      }),
    edit: (to, id, blocks, { keyboard }) =>
      attempt(blocks, async (rich_message) => {
        const message = { ...aimedAt(to, id), rich_message, reply_markup: markup(keyboard) };
        await client
          .call((api, signal) => api.editMessageText(message, signal))
          .catch((error: unknown) => {
            if (!isRefusal(error, /not modified/i)) throw error;
          });
      }),
  };
}
