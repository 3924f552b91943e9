/** The turn cannot run, for a reason that the chat may be told in so many words. */
export class Unavailable extends Error {}
