// The rules for memories, the same for tools and buttons.
import { type Scope, storable, type Turn } from "skald-bot/plugin";
import type { Memory } from "./memory.ts";
import { DENIES } from "./search/lexicon.ts";
import { termsOf, topicalTermsOf } from "./search/terms.ts";
import type { Fact, Member } from "./store/facts.ts";
import { Refusal } from "./texts.ts";

export const MAX_FACTS = 2000;
export const MAX_FACT_CHARS = 1000;

/** What a member has vouched for is out of the hands of retention and of OpenViking's extraction. */
const TOLD = { captured: false, uri: undefined };

function checked(written: string): string {
  const content = storable(written).trim();
  if (!content || content.length > MAX_FACT_CHARS) throw new Refusal((words) => words.badLength(MAX_FACT_CHARS));
  return content;
}

async function memberWith({ chat, speaker }: Scope, id: number): Promise<Member> {
  if (id === speaker.id) return speaker;
  const [entry] = await chat.history.list({ senderId: id, newest: true, limit: 1 });
  if (entry?.role !== "user") throw new Refusal((words) => words.unknownMember);
  return entry.sender;
}

/**
 * Whether an admin stands behind the words. In a turn the model wrote them, perhaps at the bidding of a member's text,
 * so the admin's message must state them.
 */
async function isAdminsWord(scope: Scope | Turn, content: string): Promise<boolean> {
  if ("kind" in scope) {
    const [said, wanted] = [new Set(termsOf(scope.text)), topicalTermsOf(content)];
    const isStated =
      scope.kind === "asked" && !/[?？]/.test(scope.text) && DENIES.test(scope.text) === DENIES.test(content);
    if (!isStated || !wanted.length || !wanted.every((term) => said.has(term))) return false;
  }
  return scope.speaker.isAdmin();
}

export async function addFact(
  memory: Memory,
  scope: Scope,
  told: { content: string; aboutId?: number; sourceId?: number },
): Promise<{ fact: Fact; isNew: boolean }> {
  const facts = memory.facts(scope.chat);
  const content = checked(told.content);
  const about = told.aboutId ? await memberWith(scope, told.aboutId) : undefined;
  const byAdmin = await isAdminsWord(scope, content);
  const wanted = { content, about, author: scope.speaker, byAdmin, ...TOLD, sourceId: told.sourceId, date: Date.now() };
  const twin = await facts.twinOf(wanted);

  if (twin && byAdmin) await facts.update({ ...wanted, id: twin.id });
  else if (twin?.captured) await facts.update({ ...twin, ...TOLD, author: twin.author ?? scope.speaker });
  if (twin && (byAdmin || twin.captured)) await memory.changed(scope.chat);
  if (twin) return { fact: twin, isNew: false };
  if ((await facts.size()).count >= MAX_FACTS) throw new Refusal((words) => words.tooManyMemories(MAX_FACTS));
  const fact = await facts.add(wanted);
  await memory.changed(scope.chat);
  return { fact, isNew: true };
}

/** A memory belongs to the member it is about, or else to whoever asked for it. */
export async function changeableFact(memory: Memory, { chat, speaker }: Scope, id: number): Promise<Fact> {
  const [fact] = await memory.facts(chat).get([id]);
  if (!fact) throw new Refusal((words) => words.unknownMemory);
  const owner = fact.about ?? (fact.captured ? undefined : fact.author);
  if (owner && owner.id !== speaker.id && !(await speaker.isAdmin())) throw new Refusal((words) => words.notYours);
  return fact;
}

export async function correctFact(memory: Memory, scope: Scope, id: number, written: string): Promise<Fact> {
  const facts = memory.facts(scope.chat);
  const fact = await changeableFact(memory, scope, id);
  const content = checked(written);
  // New words must not pass for those of whoever wrote the old ones.
  const signed = { author: scope.speaker, byAdmin: await isAdminsWord(scope, content) };
  const corrected = { ...fact, content, ...signed, ...TOLD, date: Date.now() };
  // The two become one, which must be the speaker's to do.
  const twin = await facts.twinOf(corrected);
  if (twin) await changeableFact(memory, scope, twin.id);
  await facts.update(corrected);
  await memory.changed(scope.chat);
  return corrected;
}

export async function deleteFact(memory: Memory, scope: Scope, id: number): Promise<void> {
  await changeableFact(memory, scope, id);
  await memory.facts(scope.chat).remove([id]);
  await memory.changed(scope.chat);
}
