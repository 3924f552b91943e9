// Ids as the model sees them. A letter for each kind keeps one from being taken for another.
const LETTERS = { memory: "m", message: "h", result: "t", resource: "r" } as const;

type Kind = keyof typeof LETTERS;

export function idOf(kind: Kind, id: number): string {
  return LETTERS[kind] + id;
}

/** 0, which nothing has, for what is not such an id. */
export function numberIn(kind: Kind, written: string): number {
  return Number(new RegExp(`^(?:id=)?${LETTERS[kind]}?(\\d{1,15})$`).exec(written.trim())?.[1] ?? 0);
}
