// What the channel keeps across restarts, apart from its keys. It is small, so all of it is in memory too.

import type { ChannelState, StateChanges } from "../../api/channel.ts";

export interface RoomNote {
  title: string;
  /** Once set, it stays, whatever the homeserver says later. */
  isEncrypted?: boolean;
  /** From room version 12 on, they outrank everyone, and the power levels do not list them. */
  creators?: string[];
  predecessor?: string;
  successor?: string;
  /** Its chat has moved on, or it was private and its user has left. */
  isOver?: boolean;
}

/** Something to do at a time, until it is done. */
export type Chore = { room: string /** Never, if missing. */; dueAt?: number; attempts?: number } & (
  | { type: "join"; via: string }
  | { type: "leave" }
  | { type: "unmute"; user: string; mutedLevel: number; formerLevel?: number }
  | { type: "unban"; user: string }
  /** Says that what was sent with a key cannot be read, unless that key has come. */
  | { type: "apologize"; session: string }
);

/** An encrypted event whose key has not come. */
export interface Locked {
  id: string;
  session: string;
  at: number;
}

/** Each kind of note. All but `sync` and `chore` go by a room's id. */
interface Kinds {
  sync: string;
  room: RoomNote;
  /** Of a user's private rooms, the one that was chosen last is written to. */
  private: { user: string; chosenAt: number };
  invitation: { by: string; isDirect: boolean };
  locked: Locked[];
  chore: Chore;
}

type Kind = keyof Kinds;

export class Notes {
  readonly #byKind = new Map<string, Map<string, unknown>>();

  private constructor(
    private readonly state: ChannelState,
    private readonly prefix: string,
  ) {}

  /** Each account has its own, since one's place in the stream means nothing to another. */
  static async load(state: ChannelState, user: string): Promise<Notes> {
    const notes = new Notes(state, `notes ${user} `);
    notes.adopt(Object.fromEntries(await state.list(notes.prefix)));
    return notes;
  }

  keyOf(kind: Kind, id: string): string {
    return `${this.prefix}${kind} ${id}`;
  }

  get<Of extends Kind>(kind: Of, id: string): Kinds[Of] | undefined {
    return this.#byKind.get(kind)?.get(id) as Kinds[Of] | undefined;
  }

  list<Of extends Kind>(kind: Of): [id: string, note: Kinds[Of]][] {
    return [...(this.#byKind.get(kind) ?? [])] as [string, Kinds[Of]][];
  }

  async save<Of extends Kind>(kind: Of, id: string, note: Kinds[Of] | undefined): Promise<void> {
    const changes = { [this.keyOf(kind, id)]: note };
    await this.state.save(changes);
    this.adopt(changes);
  }

  /** Takes on changes that have been stored. */
  adopt(changes: StateChanges): void {
    for (const [key, note] of Object.entries(changes)) {
      const [kind = "", ...words] = key.slice(this.prefix.length).split(" ");
      const [id, notes] = [words.join(" "), this.#byKind.get(kind) ?? new Map()];
      if (note === undefined) notes.delete(id);
      else this.#byKind.set(kind, notes.set(id, note));
    }
  }
}

/** Changes that hold only once they are stored, together with the events that brought them. */
export class Draft {
  changes: StateChanges = {};

  constructor(private readonly notes: Notes) {}

  get<Of extends Kind>(kind: Of, id: string): Kinds[Of] | undefined {
    const key = this.notes.keyOf(kind, id);
    return key in this.changes ? (this.changes[key] as Kinds[Of] | undefined) : this.notes.get(kind, id);
  }

  set<Of extends Kind>(kind: Of, id: string, note: Kinds[Of] | undefined): void {
    if (JSON.stringify(note) !== JSON.stringify(this.get(kind, id))) this.changes[this.notes.keyOf(kind, id)] = note;
  }
}

/** A user's private rooms, the one to write to first. */
export function privateRoomsOf(notes: Notes, user: string): string[] {
  return notes
    .list("private")
    .filter(([, note]) => note.user === user)
    .sort(([, a], [, b]) => b.chosenAt - a.chosenAt)
    .map(([room]) => room);
}
