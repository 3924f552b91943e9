import type { Chat, Scope } from "skald-bot/plugin";
import { foldName, parseSkill, type Skill, type SkillSummary } from "./format.ts";
import type { Library } from "./library.ts";
import { label, SkillError } from "./texts.ts";

export interface Listing extends SkillSummary {
  state: "own" | "subscribed" | "unsubscribed";
}

/** Read at every turn, so the texts of a chat's own skills are stored apart. */
interface Choices {
  own: SkillSummary[];
  /** A chat has each of the operator's skills until it says otherwise. */
  unsubscribed: string[];
}

const MAX_OWN_SKILLS = 20;
const CHOICES_KEY = "choices";
const SOURCE_PREFIX = "source/";

async function choicesOf(chat: Chat): Promise<Choices> {
  return (await chat.storage.get<Choices>(CHOICES_KEY)) ?? { own: [], unsubscribed: [] };
}

function change<Result>(
  { chat, signal }: Scope,
  edit: (choices: Choices) => Result | Promise<Result>,
): Promise<Result> {
  return chat.exclusively(signal, async () => {
    const choices = await choicesOf(chat);
    const result = await edit(choices);
    await chat.storage.set(CHOICES_KEY, choices);
    return result;
  });
}

/** Which skills each chat has: its own, and those of the operator's that they do not replace. */
export class Catalog {
  constructor(
    private readonly library: Library,
    private readonly changed: (chatId: number) => void,
  ) {}

  async listings(chat: Chat): Promise<Listing[]> {
    const { own, unsubscribed } = await choicesOf(chat);
    const shared = (await this.library.skills()).filter(({ name }) => !own.some((skill) => skill.name === name));
    return [
      ...own.map((skill): Listing => ({ ...skill, state: "own" })),
      ...shared.map(
        (skill): Listing => ({ ...skill, state: unsubscribed.includes(skill.name) ? "unsubscribed" : "subscribed" }),
      ),
    ];
  }

  async active(chat: Chat): Promise<Listing[]> {
    return (await this.listings(chat)).filter(({ state }) => state !== "unsubscribed");
  }

  async secretNames(chat: Chat): Promise<string[]> {
    return [...new Set((await this.active(chat)).flatMap(({ secrets }) => secrets))];
  }

  async open(chat: Chat, given: string): Promise<(Skill & { folder?: string }) | undefined> {
    const listing = (await this.active(chat)).find(({ name }) => name === foldName(given));
    if (listing?.state !== "own") return (await this.library.skills()).find(({ name }) => name === listing?.name);
    const source = await chat.storage.get<string>(SOURCE_PREFIX + listing.name);
    return source === undefined ? undefined : parseSkill(source);
  }

  async sources(chat: Chat): Promise<{ name: string; source: string }[]> {
    const stored = await chat.storage.list<string>(SOURCE_PREFIX);
    return stored.map(([key, source]) => ({ name: key.slice(SOURCE_PREFIX.length), source }));
  }

  /** Throws `SkillError`. */
  async install(scope: Scope, text: string): Promise<{ skill: SkillSummary; outcome: "installed" | "replaced" }> {
    const { name, description, secrets, source } = await parseSkill(scope.chat.redact(text));
    const skill = { name, description, secrets };
    const outcome = await change(scope, async (choices) => {
      const others = choices.own.filter((other) => other.name !== name);
      if (others.length >= MAX_OWN_SKILLS) throw new SkillError((words) => words.tooMany(MAX_OWN_SKILLS));
      const isNew = others.length === choices.own.length;
      await scope.chat.storage.set(SOURCE_PREFIX + name, source);
      choices.own = [...others, skill];
      return isNew ? "installed" : "replaced";
    });
    await scope.audit(label((words) => words[outcome](name)));
    this.changed(scope.chat.id);
    return { skill, outcome };
  }

  async remove(scope: Scope, name: string): Promise<void> {
    await change(scope, async (choices) => {
      await scope.chat.storage.delete(SOURCE_PREFIX + name);
      choices.own = choices.own.filter((skill) => skill.name !== name);
    });
    await scope.audit(label((words) => words.removed(name)));
    this.changed(scope.chat.id);
  }

  async subscribe(scope: Scope, name: string, wanted: boolean): Promise<void> {
    await change(scope, (choices) => {
      choices.unsubscribed = [...choices.unsubscribed.filter((other) => other !== name), ...(wanted ? [] : [name])];
    });
    await scope.audit(label((words) => (wanted ? words.subscribed(name) : words.unsubscribed(name))));
  }
}
