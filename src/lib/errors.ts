/** A problem that the operator can fix. The command line shows its message and no stack trace. */
export class SetupError extends Error {}

/** Something that is fetched on request is not here yet. */
export class NotFetched extends SetupError {}

/** An error's message, followed by those of its causes: "fetch failed" alone helps nobody. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const own = error.message || ("code" in error ? String(error.code) : error.name);
  const cause = error.cause === undefined ? "" : describeError(error.cause);
  return own.includes(cause) ? own : `${own.replace(/\.$/, "")}: ${cause}`;
}
