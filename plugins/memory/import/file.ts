// Reads a Telegram Desktop JSON export piece by piece, in memory that does not grow with the file.
import { createReadStream } from "node:fs";
import { describeError, SetupError } from "skald-bot/plugin";
import type { Token } from "stream-json/core/parser.js";

const HOW_TO_EXPORT =
  "In Telegram Desktop, open the chat, choose Export chat history in its menu, set Format to JSON, and import the result.json.";
/** Only an export of a whole account has these. */
const ACCOUNT_KEYS = ["about", "personal_information", "contacts", "chats", "left_chats"];
const MAX_VALUE_BYTES = 16 * 2 ** 20;
const MAX_DEPTH = 100;

export interface Piece {
  /** The export's own fields, as far as they have been read. */
  header: Record<string, unknown>;
  messages: unknown[];
  /** How much of the file has been read. */
  bytes: number;
}

function explain(path: string, error: unknown): SetupError {
  if (error instanceof SetupError) return error;
  const { code } = error as NodeJS.ErrnoException;
  if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") {
    return new SetupError(`${path} is not UTF-8 text. Import the result.json as Telegram Desktop wrote it.`);
  }
  return new SetupError(
    code
      ? `Cannot read ${path}: ${describeError(error)}`
      : `${path} is not valid JSON (${describeError(error)}). ${HOW_TO_EXPORT}`,
  );
}

export async function* piecesOf(path: string): AsyncGenerator<Piece> {
  const [{ jsonParser }, { Assembler }] = await Promise.all([
    import("stream-json/core/parser.js"),
    import("stream-json/core/assembler.js"),
  ]);
  const parse = jsonParser({ streamValues: false }) as (text: string) => { values?: Token[] };
  const assembler = new Assembler<Record<string, unknown>>();
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const refuse = (what: string): never => {
    throw new SetupError(`${path} ${what}. ${HOW_TO_EXPORT}`);
  };
  let header: Record<string, unknown> | undefined;
  let [bytes, bytesAtLastMessage, inMessages] = [0, 0, false];

  function take(token: Token, messages: unknown[]): void {
    if (!header && token.name !== "startObject") refuse("is not the export of a chat");
    if (token.name === "keyValue" && assembler.depth === 1) {
      if (ACCOUNT_KEYS.includes(token.value)) refuse("is the export of a whole account, and one chat's is needed");
      inMessages = token.value === "messages";
    }
    assembler.consume(token);
    if (assembler.depth > MAX_DEPTH) refuse(`is nested more than ${MAX_DEPTH} levels deep`);
    header ??= assembler.current ?? undefined;
    if (inMessages && assembler.depth === 2 && Array.isArray(assembler.current))
      messages.push(...assembler.current.splice(0));
  }

  try {
    for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
      const text = decoder.decode(chunk, { stream: true });
      if (!bytes && text.trimStart().startsWith("<")) refuse("is an HTML export, which cannot be imported");
      bytes += chunk.length;
      const messages: unknown[] = [];
      for (const token of parse(text).values ?? []) take(token, messages);
      if (messages.length) bytesAtLastMessage = bytes;
      if (bytes - bytesAtLastMessage > MAX_VALUE_BYTES) refuse("has 16 MB without a message");
      if (header) yield { header, messages, bytes };
    }
  } catch (error) {
    throw explain(path, error);
  }
  if (!header) refuse("is empty");
  if (!assembler.done) refuse("ends too early: the export was cut short");
  if (!Array.isArray(header?.messages)) refuse("has no list of messages");
}
