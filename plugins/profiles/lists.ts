import { type ConsoleList, type ListItem, type ListQuery, pageOfItems, Refused } from "skald-bot/plugin";
import { ALL_FIELDS, allProfiles, eraseFields, folded, profileOf } from "./profile.ts";
import { dropTerms, slangOf } from "./slang.ts";
import { described, label, words } from "./texts.ts";

const NAMED_MEMBERS = 20_000;
const page = { name: "people", title: label("title") };

function found(items: ListItem[], query: ListQuery): ReturnType<typeof pageOfItems> {
  const holds = ({ title, text }: ListItem): boolean => folded(`${title} ${text}`).includes(folded(query.search));
  return pageOfItems(items.filter(holds), query);
}

const profiles: ConsoleList = {
  name: "profiles",
  page,
  title: label("profiles"),
  hint: label("aboutProfiles"),
  search: label("search"),
  empty: label("nothingYet"),
  offered: (chat) => chat.kind === "group",
  async read(query, { chat, locale }) {
    const names = new Map((await chat.members.list({ limit: NAMED_MEMBERS })).map(({ id, name }) => [id, name]));
    const items = (await allProfiles(chat)).flatMap(([id, profile]) => {
      const text = described(profile, locale);
      return text ? { id: String(id), title: names.get(id) ?? String(id), text } : [];
    });
    return found(items, query);
  },
  async remove(id, { chat, locale, audit }) {
    if (!(await profileOf(chat, Number(id))).notes.length) throw new Refused(words[locale].gone);
    await eraseFields(chat, Number(id), ALL_FIELDS);
    await audit(label("deletedProfile"));
  },
};

const slang: ConsoleList = {
  ...profiles,
  name: "slang",
  title: label("slang"),
  hint: label("aboutSlang"),
  async read(query, { chat }) {
    const items = (await slangOf(chat)).map(({ term, meaning, at }) => ({
      id: idOf(term),
      title: term,
      text: meaning,
      at,
    }));
    return found(items.reverse(), query);
  },
  async remove(id, { chat, locale, audit }) {
    if (!(await dropTerms(chat, ({ term }) => idOf(term) === id))) throw new Refused(words[locale].gone);
    await audit(label("deletedTerm"));
  },
};

/** It stands in an address. */
function idOf(term: string): string {
  return Buffer.from(term).toString("base64url");
}

export const lists: ConsoleList[] = [profiles, slang];
