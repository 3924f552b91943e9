/** Something cannot be done now, for a reason that the chat may be told in so many words. */
export class Unavailable extends Error {
  constructor(
    message: string,
    /** Set where the chat should hear it only once until a time. */
    readonly notice?: { key: string; until: number },
  ) {
    super(message);
  }
}
