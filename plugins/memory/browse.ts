// /memory: the list, one memory, and its correction.
import {
  type Button,
  type ButtonAction,
  type Chat,
  type Command,
  clip,
  localTime,
  oneLine,
  type Reply,
  type Scope,
  type Screen,
} from "skald-bot/plugin";
import { changeableFact, correctFact, deleteFact } from "./facts.ts";
import type { Memory } from "./memory.ts";
import type { Fact } from "./store/facts.ts";
import { label, reasonOf, texts } from "./texts.ts";

export const BROWSE = "memory";
const PAGE_SIZE = 8;
const LISTED_CHARS = 200;

const button = (text: string, verb: string, page: number, id = 0): Button => ({
  label: text,
  action: BROWSE,
  argument: `${verb} ${page} ${id}`,
});

async function listPage(memory: Memory, chat: Chat, wanted: number): Promise<Reply> {
  const words = texts[chat.locale];
  const store = memory.facts(chat);
  const pages = Math.ceil((await store.size()).count / PAGE_SIZE);
  if (!pages) return words.none;
  const page = Math.min(Math.max(1, Math.floor(wanted) || 1), pages);
  const skipped = (page - 1) * PAGE_SIZE;
  const facts = await store.list(PAGE_SIZE, skipped);
  const lines = facts.map(({ about, content }, at) => {
    const subject = about ? `[${clip(oneLine(about.name), 20)}] ` : "";
    return `${skipped + at + 1}. ${subject}${clip(oneLine(content), LISTED_CHARS)}`;
  });
  const turns = [
    ...(page > 1 ? [button("‹", "list", page - 1)] : []),
    ...(page < pages ? [button("›", "list", page + 1)] : []),
  ];
  return {
    text: [words.heading(page, pages), ...lines].join("\n"),
    inert: true,
    buttons: [
      facts.map(({ id }, at) => button(String(skipped + at + 1), "show", page, id)),
      ...(turns.length ? [turns] : []),
    ],
  };
}

function factPage(chat: Chat, { id, content, about, author, captured, date }: Fact, page: number): Reply {
  const words = texts[chat.locale];
  const origin = [author && words.from(author.name), captured && words.noticed, localTime(date, chat.timezone).date];
  return {
    text: [content, "", words.about(about?.name ?? words.group), origin.filter(Boolean).join(" · ")].join("\n"),
    inert: true,
    buttons: [
      [button(words.correct, "correct", page, id), button(words.delete, "delete", page, id)],
      [button(words.back, "list", page)],
    ],
  };
}

function parsed(argument: string): { verb: string; page: number; id: number } {
  const [, verb = "list", page, id] = /^(\w+) (\d{1,9}) (\d{1,15})$/.exec(argument) ?? [];
  return { verb, page: Number(page ?? 1), id: Number(id ?? 0) };
}

async function press(memory: Memory, argument: string, scope: Scope): Promise<Screen> {
  const { chat } = scope;
  const words = texts[chat.locale];
  const { verb, page, id } = parsed(argument);
  if (verb === "correct") {
    const { content } = await changeableFact(memory, scope, id);
    return {
      show: {
        text: `${content}\n\n${words.typeCorrection}`,
        inert: true,
        buttons: [[button(words.back, "show", page, id)]],
      },
      ask: { action: BROWSE, argument },
    };
  }
  if (verb === "delete") {
    await deleteFact(memory, scope, id);
    return { show: await listPage(memory, chat, page), toast: words.deleted };
  }
  const [fact] = await memory.facts(chat).get([id]);
  return { show: fact ? factPage(chat, fact, page) : await listPage(memory, chat, page) };
}

export function browseAction(memory: Memory): ButtonAction {
  const refused = (scope: Scope) => (error: unknown) => ({ toast: reasonOf(error, scope.chat.locale) });
  return {
    press: (argument, scope) => press(memory, argument, scope).catch(refused(scope)),
    answer(text, argument, scope) {
      const { page, id } = parsed(argument);
      return correctFact(memory, scope, id, text).then(
        (fact) => ({ show: factPage(scope.chat, fact, page) }),
        (error: unknown) => ({ ...refused(scope)(error), ask: { action: BROWSE, argument } }),
      );
    },
  };
}

export function memoryCommand(memory: Memory): Command {
  return {
    name: "memory",
    description: label((words) => words.memoryCommand),
    run: ({ chat, args }) => listPage(memory, chat, Number(args.normalize("NFKC"))),
  };
}
