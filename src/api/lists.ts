// A plugin's data in the web console. The plugin says what there is and what can be done, and the console draws it.

import type { Label, Locale } from "../lib/text/locale.ts";
import type { Chat, Scope } from "./scope.ts";

/** Turns down what was asked of a list, with words that the console shows as they are. */
export class Refused extends Error {}

/** The speaker is one of the chat's admins, or an operator. */
export interface ListScope extends Scope {
  /** The console's language, which need not be the chat's. */
  readonly locale: Locale;
}

/** All of it is shown as text. */
export interface ListItem {
  id: string;
  text: string;
  title?: string;
  by?: string;
  /** Epoch milliseconds. */
  at?: number;
  tags?: string[];
  /** Gives it a switch, for the list's `toggle`. */
  on?: boolean;
  /** Keeps the list's `edit` and `remove` from it. */
  fixed?: boolean;
}

export interface ListQuery {
  search: string;
  offset: number;
  limit: number;
}

/** It lies at `path` until `run` has ended. */
export interface UploadedFile {
  /** As the sender named it, so not safe as a path. */
  name: string;
  path: string;
  size: number;
  encoding?: string;
}

/** Its functions may throw `Refused`, and record what they change with `scope.audit`. */
export interface ConsoleList {
  /** Small letters, digits, `_` and `-`. It is in the list's address. */
  name: string;
  /** The entry in a group's menu. Lists that share a name here are tabs of one page. */
  page: { name: string; title: Label };
  title: Label;
  hint?: Label;
  offered?(chat: Chat): boolean;
  /** The label of its search box, if it has one. */
  search?: Label;
  /** What stands in place of no items. */
  empty?: Label;
  read?(query: ListQuery, scope: ListScope): Promise<{ items: ListItem[]; more: boolean }>;
  edit?(id: string, text: string, scope: ListScope): Promise<void>;
  remove?(id: string, scope: ListScope): Promise<void>;
  toggle?(id: string, on: boolean, scope: ListScope): Promise<void>;
  /** Takes typed text. Like an upload, it returns words on how that went. */
  add?: { label: Label; run(text: string, scope: ListScope): Promise<string> };
  upload?: {
    label: Label;
    /** Such as `.json`. Any file, unless given. */
    extensions?: string[];
    maxBytes: number;
    /** Offers a box for the encoding of a text file. */
    asksEncoding?: boolean;
    /** Has two hours. `progress` takes the share that is done, from 0 to 1. */
    run(file: UploadedFile, scope: ListScope, progress: (share: number) => void): Promise<string>;
  };
}

/** One page of items that are all at hand, as `read` returns it. */
export function pageOfItems(all: ListItem[], { offset, limit }: ListQuery): { items: ListItem[]; more: boolean } {
  return { items: all.slice(offset, offset + limit), more: all.length > offset + limit };
}
