import { styleText } from "node:util";
import pino from "pino";
import { describeError } from "./errors.ts";
import type { LogTail } from "./log-tail.ts";
import type { Redactor } from "./redactor.ts";

interface LogMethod {
  (message: string): void;
  (fields: Record<string, unknown>, message: string): void;
}

/** Pass an error as the field `err`. Known secrets are removed from every line. */
export interface Logger {
  debug: LogMethod;
  info: LogMethod;
  warn: LogMethod;
  error: LogMethod;
  child(fields: Record<string, unknown>): Logger;
}

export interface LogOutput {
  write(line: string): unknown;
  isTTY?: boolean;
}

const COLORS = { debug: "gray", info: "green", warn: "yellow", error: "red" } as const;

function readable(line: string): string {
  const { level, time, msg, ...fields } = JSON.parse(line) as { level: keyof typeof COLORS; time: string; msg: string };
  const details = Object.entries(fields).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const clock = new Date(time).toTimeString().slice(0, 8);
  const label = styleText(COLORS[level], level.padEnd(5));
  return `${styleText("gray", clock)} ${label} ${msg} ${styleText("gray", details.join(" "))}\n`;
}

/** JSON lines, or aligned text when the output is a terminal. */
export function createLogger(level: string, redactor: Redactor, output: LogOutput, tail?: LogTail): Logger {
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // SDK errors carry whole requests, so only their words are kept.
      serializers: {
        err: (err: unknown) =>
          level === "debug" && err instanceof Error ? `${describeError(err)}\n${err.stack}` : describeError(err),
      },
    },
    {
      write(line) {
        tail?.add(redactor.redact(line));
        output.write(redactor.redact(output.isTTY ? readable(line) : line));
      },
    },
  );
}
