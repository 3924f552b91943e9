// Keeping the facts that a model picks up from the talk, each once and as it now stands.
import type { Chat, HistoryEntry } from "skald-bot/plugin";
import { MAX_FACT_CHARS, MAX_FACTS } from "./facts.ts";
import { searchIn } from "./search/collection.ts";
import { CHANGE, VALUES } from "./search/lexicon.ts";
import { topicOf } from "./search/query.ts";
import { plainOf, termsOf, topicalTermsOf } from "./search/terms.ts";
import type { Captured, Fact, FactStore, NewFact } from "./store/facts.ts";

const SHOWN = { newest: 20, changes: 5, perChange: 2 };
const COMPARED = 5;

const tellsOfChange = ({ text }: HistoryEntry): boolean => CHANGE.test(plainOf(text));

/** The memories to show the model beside some talk: the newest, and those that the talk may overturn. */
export async function knownFacts(facts: FactStore, entries: HistoryEntry[]): Promise<Fact[]> {
  const known = await facts.list(SHOWN.newest);
  for (const { text } of entries.filter(tellsOfChange).slice(-SHOWN.changes)) {
    const hits = await searchIn(facts, topicOf(text), SHOWN.perChange);
    known.push(...hits.map(({ item }) => item).filter(({ id }) => !known.some((fact) => fact.id === id)));
  }
  return known;
}

/** It has all the other's words but for its times and numbers. */
function restates({ content }: NewFact, earlier: Fact): boolean {
  const plain = plainOf(earlier.content);
  const subject = [...topicOf(plain.replace(VALUES, " "))].filter(([, weight]) => weight === 1);
  const terms = termsOf(content);
  return plain.search(VALUES) >= 0 && subject.length > 0 && subject.every(([term]) => terms.includes(term));
}

/** What someone asked to be remembered is never overturned by talk, nor a fact about one member by another. */
async function overturned(facts: FactStore, chat: Chat, fact: Captured, alike: Fact[]): Promise<Fact | undefined> {
  const isOpen = ({ captured, about, date, sourceId }: Fact): boolean =>
    captured && about?.id === fact.about?.id && date <= fact.date && sourceId !== fact.sourceId;
  if (fact.replaces) return (await facts.get([fact.replaces])).find(isOpen);
  // Small models seldom say what a fact replaces.
  const [source] = await chat.history.get([fact.sourceId ?? 0]);
  return source && tellsOfChange(source) ? alike.find((one) => isOpen(one) && restates(fact, one)) : undefined;
}

/** Keeps a fact, unless a memory already holds all its words. */
export async function captureFact(facts: FactStore, chat: Chat, fact: Captured): Promise<void> {
  const earlier = fact.uri && (await facts.at(fact.uri));
  if (earlier) return facts.update({ ...fact, id: earlier.id, about: earlier.about });
  if (fact.content.length > MAX_FACT_CHARS) return;
  const alike = (await searchIn(facts, topicOf(fact.content), COMPARED)).map(({ item }) => item);
  const old = await overturned(facts, chat, fact, alike);
  if (old) await facts.remove([old.id]);
  const terms = topicalTermsOf(fact.content);
  const isKnown = alike.some((item) => {
    const [held, isOfAnother] = [facts.termsOf(item), item.about && fact.about && item.about.id !== fact.about.id];
    return item.id !== old?.id && !isOfAnother && terms.every((term) => held.includes(term));
  });
  if (!isKnown && (await facts.size()).count < MAX_FACTS) await facts.add(fact);
}

export async function dropExtracted(facts: FactStore, uri: string): Promise<void> {
  const fact = await facts.at(uri);
  if (fact) await facts.remove([fact.id]);
}
