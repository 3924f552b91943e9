const MASK = "[redacted]";
/** Anything shorter is a stand-in such as "ollama", and masking it would mangle ordinary text. */
const SHORTEST_SECRET = 8;

/** The spellings in which a secret travels: as it is, inside JSON, and inside a URL. */
function spellings(secret: string): string[] {
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
}

/** Removes known secrets from text on its way to a log, a chat or a model. */
export class Redactor {
  #secrets: string[] = [];
  #lasting: string[] = [];
  #changing: Map<string, string[]> | undefined;

  constructor(
    secrets: Iterable<string> = [],
    private readonly parent?: Redactor,
  ) {
    this.add(...secrets);
  }

  add(...secrets: string[]): void {
    this.#lasting = [...new Set([...this.#lasting, ...secrets])];
    this.#gather();
  }

  /** For secrets that keep changing, which would otherwise pile up. */
  replace(name: string, secrets: string[]): void {
    this.#changing = new Map(this.#changing).set(name, secrets);
    this.#gather();
  }

  #gather(): void {
    const all = this.#lasting.concat(...(this.#changing?.values() ?? []));
    const spelt = all.filter((secret) => secret.length >= SHORTEST_SECRET).flatMap(spellings);
    // Longest first, so that a secret that contains another is removed whole.
    this.#secrets = [...new Set(spelt)].sort((a, b) => b.length - a.length);
  }

  /** A redactor that also knows one chat's secrets. Sharing those would let a group censor every other. */
  including(secrets: Iterable<string>): Redactor {
    return new Redactor(secrets, this);
  }

  redact(text: string): string {
    const own = this.#secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
    return this.parent?.redact(own) ?? own;
  }

  /** For text that is still arriving: also holds back an ending that may turn out to begin a secret. */
  redactUnfinished(text: string): string {
    const redacted = this.redact(text);
    return redacted.slice(0, redacted.length - this.#unsafeEnding(redacted));
  }

  #unsafeEnding(text: string): number {
    let longest = this.parent ? this.parent.#unsafeEnding(text) : 0;
    for (const secret of this.#secrets) {
      for (let length = Math.min(secret.length - 1, text.length); length > longest; length--) {
        if (text.endsWith(secret.slice(0, length))) longest = length;
      }
    }
    return longest;
  }
}
