// The Memory pages of the console.
import {
  type ConsoleList,
  clip,
  inEachLocale,
  type Label,
  type ListItem,
  type ListScope,
  pageOfItems,
  Refused,
  SetupError,
  type Turn,
} from "skald-bot/plugin";
import { isOn } from "./config.ts";
import { addFact, correctFact, deleteFact } from "./facts.ts";
import { headerOf, loadExport } from "./import/load.ts";
import { listTexts } from "./list-texts.ts";
import type { Memory } from "./memory.ts";
import { recall } from "./recall.ts";
import { addResource, removeResource, withLoss } from "./resources.ts";
import { searchIn } from "./search/collection.ts";
import { findMessages } from "./search/lookup.ts";
import { queryOf } from "./search/query.ts";
import { label, reasonOf, texts } from "./texts.ts";

type Words = typeof listTexts.en;
type List = Omit<ConsoleList, "page">;

const SHOWN_CHARS = 2000;
const MAX_DOCUMENT_BYTES = 20 * 2 ** 20;
const MAX_EXPORT_BYTES = 1024 * 2 ** 20;

function say(name: Exclude<keyof Words, "didImport">): Label {
  return inEachLocale((locale) => listTexts[locale][name]);
}

function refusing({ locale }: ListScope): (error: unknown) => never {
  return (error) => {
    throw new Refused(reasonOf(error, locale));
  };
}

function numberOf(id: string): number {
  return /^\d{1,15}$/.test(id) ? Number(id) : 0;
}

/** As if the admin had asked it in the chat. */
function turnOf(scope: ListScope, text: string, notes: string[] = []): Turn {
  const nothing = {
    messageId: undefined,
    entryId: undefined,
    attachments: [],
    recentAttachments: [],
    maxResultChars: 0,
  };
  return {
    ...scope,
    ...nothing,
    kind: "asked",
    text,
    hasTool: () => false,
    end() {},
    note: (line) => void notes.push(line),
  };
}

function history(memory: Memory): List {
  return {
    name: "history",
    title: say("history"),
    search: say("searchHistory"),
    empty: say("noHistory"),
    async read({ search, ...paging }, scope) {
      const { entries, hasMore: more } = await findMessages(memory, turnOf(scope, search), search, {}, paging);
      const items = entries.map(({ id, text, sender, date: at, attachments = [], imported }) => {
        const tags = [...attachments.map(({ name }) => name), ...(imported ? [listTexts[scope.locale].imported] : [])];
        return { id: String(id), text: clip(text, SHOWN_CHARS), by: sender.name, at, tags };
      });
      return { items, more };
    },
  };
}

function memories(memory: Memory): List {
  return {
    name: "memories",
    title: say("memories"),
    hint: say("aboutMemories"),
    search: say("searchMemories"),
    empty: label((words) => words.none),
    async read({ search, offset, limit }, { chat, locale }) {
      const [store, words] = [memory.facts(chat), texts[locale]];
      const facts = search
        ? (await searchIn(store, queryOf(search), offset + limit + 1)).slice(offset).map(({ item }) => item)
        : await store.list(limit + 1, offset);
      const items = facts.map(({ id, content: text, about, author, captured, date: at }) => {
        const tags = [words.about(about?.name ?? words.group), ...(captured ? [words.noticed] : [])];
        return { id: String(id), text, by: author?.name, at, tags };
      });
      return { items, more: facts.length > limit };
    },
    async edit(id, text, scope) {
      await correctFact(memory, scope, numberOf(id), text).catch(refusing(scope));
      await scope.audit(say("corrected"));
    },
    async remove(id, scope) {
      await deleteFact(memory, scope, numberOf(id)).catch(refusing(scope));
      await scope.audit(say("deleted"));
    },
    add: {
      label: say("addMemory"),
      async run(content, scope) {
        if ((await addFact(memory, scope, { content }).catch(refusing(scope))).isNew) await scope.audit(say("added"));
        return listTexts[scope.locale].added;
      },
    },
  };
}

function documents(memory: Memory): List {
  async function add(given: Parameters<typeof addResource>[2], scope: ListScope, encoding?: string): Promise<string> {
    const added = await addResource(memory, scope, given, { encoding, byAdmin: true }).catch(refusing(scope));
    return withLoss(
      texts[scope.locale][added.bundle ? "resourceQueued" : "resourceAdded"](added.title),
      added,
      scope.locale,
    );
  }
  return {
    name: "documents",
    title: say("documents"),
    hint: say("aboutDocuments"),
    empty: label((words) => words.noResources),
    async read(query, { chat }) {
      const all = await memory.resources(chat).list();
      return pageOfItems(
        all.map(({ id, title, source, date: at }) => ({
          id: String(id),
          title,
          text: source === title ? "" : source,
          at,
        })),
        query,
      );
    },
    remove: (id, scope) => removeResource(memory, scope, numberOf(id)),
    add: { label: say("addUrl"), run: add },
    upload: {
      label: say("uploadDocument"),
      maxBytes: MAX_DOCUMENT_BYTES,
      asksEncoding: true,
      run: (file, scope) => add(file, scope, file.encoding),
    },
  };
}

function importing(memory: Memory): List {
  return {
    name: "import",
    title: say("import"),
    hint: say("aboutImport"),
    upload: {
      label: say("uploadExport"),
      extensions: [".json"],
      maxBytes: MAX_EXPORT_BYTES,
      async run({ name, path }, scope, progress) {
        try {
          const imported = await loadExport(
            scope.chat,
            memory.messages,
            { path, header: await headerOf(path) },
            progress,
            scope.signal,
          );
          if (imported.added) await scope.audit(inEachLocale((locale) => listTexts[locale].didImport(imported)));
          await memory.changed(scope.chat);
          return listTexts[scope.locale].didImport(imported);
        } catch (error) {
          throw error instanceof SetupError ? new Refused(error.message.replaceAll(path, () => name)) : error;
        }
      },
    },
  };
}

function trial(memory: Memory): List {
  return {
    name: "recall",
    title: say("recall"),
    hint: say("aboutRecall"),
    search: say("question"),
    empty: say("noQuestion"),
    async read({ search }, scope) {
      if (!search) return { items: [], more: false };
      const [words, notes]: [Words, string[]] = [listTexts[scope.locale], []];
      const recalled = memory.host.config.MEMORY_AUTO_RECALL
        ? await recall(memory, turnOf(scope, search, notes))
        : undefined;
      const items: ListItem[] = [{ id: "recalled", title: words.recalled, text: recalled ?? words.nothing }];
      return {
        items: notes.length ? [...items, { id: "how", title: words.how, text: notes.join("\n") }] : items,
        more: false,
      };
    },
  };
}

export function memoryLists(memory: Memory): ConsoleList[] {
  const page = { name: "memory", title: label((words) => words.title) };
  return [history, memories, documents, importing, trial].map((make) => ({ ...make(memory), page, offered: isOn }));
}
