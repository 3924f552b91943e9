import { sliceWhole } from "./clip.ts";

const HEADING_CHARS = 30;
const SHORTEST_PAGE = 40;

function firstPage(text: string, chars: number): string {
  if (text.length <= chars) return text;
  const longest = sliceWhole(text, 0, chars);
  const lastLine = longest.lastIndexOf("\n") + 1;
  return lastLine > chars / 2 ? longest.slice(0, lastLine) : longest;
}

/** One page of a long text, counted from 1, under a heading that tells the model how many there are. */
export function pageOf(name: string, text: string, page: number, maxChars: number): string {
  const chars = Math.max(SHORTEST_PAGE, maxChars - name.length - HEADING_CHARS);
  const pages: string[] = [];
  for (let rest = text.toWellFormed(); rest; rest = rest.slice(pages.at(-1)?.length))
    pages.push(firstPage(rest, chars));
  if (!pages.length) return `${name} is empty.`;
  if (page > pages.length) throw new Error(`${name} ends at page ${pages.length}.`);
  return `${name}, page ${page} of ${pages.length}:\n${pages[page - 1]}`;
}
