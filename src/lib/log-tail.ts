const LINES_KEPT = 2000;
const LINE_CHARS = 4000;

export interface LogLine {
  /** Counts up within one process. */
  number: number;
  time: string;
  level: string;
  message: string;
  fields: Record<string, unknown>;
}

/** The last lines of the log, as they were written: without secrets. */
export class LogTail {
  readonly #lines: string[] = [];
  #count = 0;

  add(line: string): void {
    this.#lines[this.#count++ % LINES_KEPT] = line;
  }

  /** Oldest first. */
  after(number: number): LogLine[] {
    // A higher number is from before a restart.
    const first = Math.max(number > this.#count ? 0 : number, this.#count - LINES_KEPT);
    return Array.from({ length: this.#count - first }, (_, offset) => first + offset).flatMap((index) => {
      try {
        const {
          time,
          level,
          msg = "",
          ...fields
        } = JSON.parse(this.#lines[index % LINES_KEPT] ?? "", (_key, value) =>
          typeof value === "string" ? value.slice(0, LINE_CHARS) : value,
        );
        return { number: index + 1, time, level, message: String(msg), fields };
      } catch {
        // A secret that looked like a part of the line's JSON has been taken out of it.
        return [];
      }
    });
  }
}
