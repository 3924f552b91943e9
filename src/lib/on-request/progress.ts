import type { Logger, LogOutput } from "../log.ts";

export interface Progress {
  /** "Downloading model.gguf". */
  doing: string;
  bytes?: { done: number; total: number };
}

const CLEAR_LINE = "\r\x1b[K";

export function sizeInWords(bytes: number): string {
  return bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

/** One line that counts up in a terminal. Anywhere else, a log line for every tenth. */
export function showProgress(output: LogOutput, log: Logger): (progress: Progress) => void {
  const shown = new Map<string, number>();
  return ({ doing, bytes }) => {
    if (!bytes) return output.isTTY ? void output.write(`${doing}\n`) : log.info(doing);
    const percent = bytes.total ? Math.floor((100 * bytes.done) / bytes.total) : 100;
    const step = output.isTTY ? percent : Math.floor(percent / 10);
    if (shown.get(doing) === step) return;
    shown.set(doing, step);
    const line = `${doing}: ${percent}% of ${sizeInWords(bytes.total)}`;
    // The cursor goes back, so that an error which cuts the download short writes over the line.
    if (output.isTTY) output.write(`${CLEAR_LINE}${line}${percent === 100 ? "\n" : "\r"}`);
    else log.info(line);
  };
}
