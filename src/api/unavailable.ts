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

/** The provider's content filter refuses this text, and would refuse it again. */
export class Declined extends Error {}
