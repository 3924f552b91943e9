// What is kept about one member of one chat.
import { type Chat, changeStored, type Erasure, isErased, MINUTE, oneLine } from "skald-bot/plugin";

/** All that a profile can hold, and how many notes of each. */
export const FIELDS = { name: 1, language: 1, interests: 5, avoid: 3 } as const;
export const NOTE_CHARS = 80;

export type Field = keyof typeof FIELDS;
export const ALL_FIELDS: Field[] = Object.keys(FIELDS) as Field[];

export interface Note {
  field: Field;
  text: string;
  /** The message that it was picked up from. Missing where the member wrote it. */
  source?: { id: number; date: number };
}

export interface Profile {
  /** Oldest first. */
  notes: Note[];
  /** For each field that was erased, the chat's newest entry at that time. Talk up to it fills the field no more. */
  erasedUpTo: Partial<Record<Field, number>>;
  /** The member wants nothing picked up. */
  isOff?: true;
}

const EMPTY: Profile = { notes: [], erasedUpTo: {} };
const PREFIX = "member ";
const LOCK_PATIENCE = 5 * MINUTE;

export const folded = (text: string): string => oneLine(text.normalize("NFKC")).toLowerCase();

export async function profileOf(chat: Chat, memberId: number): Promise<Profile> {
  return (await chat.storage.get<Profile>(PREFIX + memberId)) ?? EMPTY;
}

export async function allProfiles(chat: Chat): Promise<[memberId: number, Profile][]> {
  return (await chat.storage.list<Profile>(PREFIX)).map(([key, one]) => [Number(key.slice(PREFIX.length)), one]);
}

export function changeProfile(chat: Chat, memberId: number, revise: (profile: Profile) => unknown): Promise<unknown> {
  return changeStored(chat, PREFIX + memberId, EMPTY, revise);
}

/** The fields that have notes, each with its texts. */
export function contentsOf({ notes }: Profile): [Field, string[]][] {
  return ALL_FIELDS.flatMap((field): [Field, string[]][] => {
    const texts = notes.filter((note) => note.field === field).map(({ text }) => text);
    return texts.length ? [[field, texts]] : [];
  });
}

/** Adds a note from the talk, unless the member has had their own say on that field. The oldest makes room. */
export function pickUp(profile: Profile, note: Required<Note>): void {
  const { field, text, source } = note;
  const held = profile.notes.filter((one) => one.field === field);
  if (profile.isOff || source.id <= (profile.erasedUpTo[field] ?? 0) || held.some((one) => !one.source)) return;
  const kept = [...held.filter((one) => folded(one.text) !== folded(text)), note]
    .sort((a, b) => (a.source?.id ?? 0) - (b.source?.id ?? 0))
    .slice(-FIELDS[field]);
  profile.notes = [...profile.notes.filter((one) => one.field !== field), ...kept];
}

export function write(chat: Chat, memberId: number, field: Field, text: string): Promise<unknown> {
  return changeProfile(chat, memberId, (profile) => {
    profile.notes = [...profile.notes.filter((note) => note.field !== field), { field, text }];
  });
}

export async function eraseFields(chat: Chat, memberId: number, fields: Field[]): Promise<void> {
  const [newest] = await chat.history.list({ newest: true, limit: 1 });
  await changeProfile(chat, memberId, (profile) => {
    profile.notes = profile.notes.filter(({ field }) => !fields.includes(field));
    for (const field of fields) profile.erasedUpTo[field] = newest?.id ?? 0;
  });
}

export function dropNotes(chat: Chat, memberId: number, isDoomed: (note: Note) => boolean): Promise<unknown> {
  return changeProfile(chat, memberId, (profile) => {
    profile.notes = profile.notes.filter((note) => !isDoomed(note));
  });
}

/** Retention spares what members wrote themselves, and no erasure takes back a wish to have no profile. */
export async function eraseProfiles(chat: Chat, erasure: Erasure): Promise<void> {
  // Under the lock, so that a profile which is just being begun is among them.
  const all = await chat.exclusively(AbortSignal.timeout(LOCK_PATIENCE), () => allProfiles(chat));
  for (const [memberId, { notes }] of all) {
    const isDoomed = ({ source }: Note): boolean => isErased(erasure, { memberId, at: source?.date ?? Date.now() });
    if (erasure.before === undefined && isErased(erasure, { memberId, at: 0 }))
      await changeProfile(chat, memberId, (profile) => Object.assign(profile, structuredClone(EMPTY)));
    else if (notes.some(isDoomed)) await dropNotes(chat, memberId, isDoomed);
  }
}
