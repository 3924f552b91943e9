// What Discord refuses in a message, and how its app shows one.

export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: number | undefined,
    message: string,
    readonly more = {},
  ) {
    super(message);
  }
}

export function need<Value>(value: Value, status: number, code: number, message: string) {
  if (!value) throw new Refusal(status, code, message);
  return value as NonNullable<Value>;
}

export const valid = (holds: unknown, what: string) => need(holds, 400, 50035, `Invalid Form Body: ${what}`);

export const tooFast = (seconds: number, global = false) =>
  new Refusal(429, undefined, "You are being rate limited.", { retry_after: seconds, global });

const fits = (text: string | undefined, most: number) => text?.length > 0 && text.length <= most;

export function checkMessage({ content = "", nonce = "", components = [], poll, flags, attachments }, file) {
  valid(content.length <= 2000, "content");
  valid(nonce.length <= 25, "nonce");
  valid(components.length <= 5, "rows");
  const parts = components.flatMap((row) => row.components);
  const ids = parts.flatMap(({ custom_id }) => custom_id ?? []);
  valid(new Set(ids).size === ids.length && ids.every((id) => fits(id, 100)), "custom_id");
  for (const { components: row } of components)
    valid(row.length >= 1 && row.length <= (row.some(({ type }) => type === 3) ? 1 : 5), "row");
  for (const { label, options } of parts)
    valid(options ? options.length <= 25 && options.every((one) => fits(one.label, 100)) : fits(label, 80), "label");
  if (poll) {
    const answers = poll.answers.map(({ poll_media }) => poll_media.text);
    valid(fits(poll.question.text, 300) && poll.duration <= 768, "poll");
    valid(answers.length <= 10 && answers.every((text) => fits(text, 55)), "answers");
  }
  if (flags & 8192) {
    const [{ duration_secs, waveform }] = attachments;
    need(!content && file.type.startsWith("audio/") && duration_secs && waveform, 400, 50161, "Invalid voice message");
  }
  need(!(file?.bytes.length > 10 * 2 ** 20), 413, 40005, "Request entity too large");
}

/** Without `allowed_mentions`, everyone who is named. */
export function pingedBy({ content = "", allowed_mentions: allowed = { parse: ["everyone", "roles", "users"] } }) {
  return [...content.matchAll(/@everyone|@here|<@(&?)(\d+)>/g)].flatMap(([, isRole, id]) => {
    const kind = id ? (isRole ? "roles" : "users") : "everyone";
    return allowed.parse.includes(kind) || allowed[kind]?.includes(id) ? (id ?? "everyone") : [];
  });
}

/** Tried in this order at each place. Those that end in `true` hold more markup. */
const MARKUP: [style: string, pattern: RegExp, nests?: boolean][] = [
  ["", /\\([^\da-zA-Z\s])/y],
  ["pre", /```(?:[\w+#.-]*\n)?([\s\S]+?)\n?```/y],
  ["code", /`` ([\s\S]+?) ``(?!`)/y],
  ["code", /`([^`]+)`(?!`)/y],
  ["", /<(https?:\/\/[^\s>]+)>/y],
  ["", /(https?:\/\/[^\s<]+)/y],
  ["text_link", /\[([^[\]]+)\]\(https?:[^\s)]+\)/y, true],
  ["bold", /\*\*((?:\\[\s\S]|[^\\])+?)\*\*(?!\*)/y, true],
  ["underline", /__((?:\\[\s\S]|[^\\])+?)__(?!_)/y, true],
  ["italic", /\*(?=\S)((?:\*\*|\\[\s\S]|[^*\\])+?)(?<!\s)\*(?!\*)/y, true],
  ["italic", /_((?:\\[\s\S]|[^\\_])+?)_\b/y, true],
  ["strikethrough", /~~((?:\\[\s\S]|[^\\])+?)~~/y, true],
  ["spoiler", /\|\|([\s\S]+?)\|\|/y, true],
  ["line", /(?<=^ *)(?:#{1,3}|-#|>|>>>) (.*)/my, true],
  ["tag", /<((?:@[!&]?|#|a?:\w+:|t:)\d+)>/y],
];

/** The words without their markup, and each style that was found with its words. */
export function rendered(markdown: string, styles: [string, string][] = []) {
  let text = "";
  for (let at = 0; at < markdown.length; ) {
    const matchAt = (pattern: RegExp) => Object.assign(pattern, { lastIndex: at }).exec(markdown);
    const [style, pattern, nests] = MARKUP.find(([, pattern]) => matchAt(pattern)) ?? ["", /([\s\S])/y];
    const [whole, inner] = matchAt(pattern);
    const words = nests ? rendered(inner, styles).text : inner.replaceAll("\u200b", "");
    if (style) styles.push([style, words]);
    text += words;
    at += whole.length;
  }
  return { text, styles };
}
