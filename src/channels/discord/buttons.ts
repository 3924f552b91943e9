// A keyboard within Discord's five rows of five.

import type { KeyboardButton } from "../../api/channel.ts";
import { refused } from "../../api/channel.ts";
import { clip, oneLine } from "../../lib/text/clip.ts";

const ROWS = 5;
const PER_ROW = 5;
const PER_MENU = 25;
const LABEL_CHARS = 80;
const PLACEHOLDER_CHARS = 150;

const TYPE = { row: 1, button: 2, menu: 3 };
const STYLE = { grey: 2, link: 5 };

type Pressable = Extract<KeyboardButton, { data: string }>;

function chunksOf<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) => items.slice(n * size, (n + 1) * size));
}

/** Joins the shortest neighbours first, so that what belongs together stays so for as long as it can. */
function packed(given: KeyboardButton[][]): KeyboardButton[][] {
  const rows = given.flatMap((row) => chunksOf(row, PER_ROW));
  while (rows.length > ROWS) {
    const sizes = rows.slice(1).map((row, n) => row.length + (rows[n]?.length ?? 0));
    const least = Math.min(...sizes);
    if (least > PER_ROW) return chunksOf(rows.flat(), PER_ROW);
    const first = sizes.indexOf(least);
    rows.splice(first, 2, rows.slice(first, first + 2).flat());
  }
  return rows;
}

/** The data of the button or the menu's option that has this id. */
export function dataOf(id: string): string {
  return id.replace(/^\d+ /, "");
}

/** Past 25 buttons those in the middle become menus, since a page starts with what matters and ends with its exits. */
function layoutOf(keyboard: KeyboardButton[][]): { rows: KeyboardButton[][]; menus: Pressable[][] } {
  const all = keyboard.flat();
  const menuCount = Math.ceil((all.length - ROWS * PER_ROW) / (PER_MENU - PER_ROW));
  if (menuCount <= 0) return { rows: packed(keyboard), menus: [] };
  const surplus = all.length - (ROWS - menuCount) * PER_ROW;
  const listed = all
    .slice(0, -PER_ROW)
    .filter((button) => "data" in button)
    .slice(-surplus);
  const inMenus = new Set<KeyboardButton>(listed);
  return {
    rows: chunksOf(
      all.filter((button) => !inMenus.has(button)),
      PER_ROW,
    ),
    menus: chunksOf(listed, PER_MENU),
  };
}

export function componentsOf(keyboard: KeyboardButton[][] = []): object[] {
  const { rows, menus } = layoutOf(keyboard);
  if (rows.length + menus.length > ROWS) throw refused("a message on Discord cannot hold so many buttons");
  // No two may have the same id, though they may well do the same.
  let count = 0;
  const idOf = (data: string): string => `${count++} ${data}`;
  const labelOf = ({ label }: KeyboardButton): string => clip(oneLine(label), LABEL_CHARS) || "…";
  const asMenu = (buttons: Pressable[]) => ({
    type: TYPE.menu,
    custom_id: idOf(""),
    placeholder: clip(buttons.map(labelOf).join(" · "), PLACEHOLDER_CHARS),
    options: buttons.map((button) => ({ label: labelOf(button), value: idOf(button.data) })),
  });
  const asButton = (button: KeyboardButton) => ({
    type: TYPE.button,
    label: labelOf(button),
    ...("url" in button ? { style: STYLE.link, url: button.url } : { style: STYLE.grey, custom_id: idOf(button.data) }),
  });
  return rows
    .map((row): object[] => row.map(asButton))
    .toSpliced(-1, 0, ...menus.map((buttons) => [asMenu(buttons)]))
    .map((components) => ({ type: TYPE.row, components }));
}
