/** `text.slice`, minus half a surrogate pair left at either edge. */
export function sliceWhole(text: string, start: number, end?: number): string {
  return text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
}

/** At most `limit` UTF-16 units, ending in an ellipsis when something was cut. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return limit < 1 ? "" : `${sliceWhole(text, 0, limit - 1)}…`;
}

/** At most `limit` units, notice included: the start, how much is missing (and `hint`), and the end. */
export function clipMiddle(text: string, limit: number, hint = ""): string {
  if (text.length <= limit) return text;
  const notice = (missing: number): string => `\n[… ${missing} characters cut${hint} …]\n`;
  const room = limit - notice(text.length).length;
  if (room <= 0) return clip(text, limit);
  const head = sliceWhole(text, 0, Math.ceil(room * 0.7));
  const tail = sliceWhole(text, text.length - Math.floor(room * 0.3));
  return head + notice(text.length - head.length - tail.length) + tail;
}

export function oneLine(text: string): string {
  return text.replace(/[\s\u0085]+/g, " ").trim();
}

/** Text that every database and API accepts: no NUL and no lone surrogate. */
export function storable(text: string): string {
  return text.replaceAll("\0", "").toWellFormed();
}
