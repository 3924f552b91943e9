import * as prompts from "@clack/prompts";
import type { Finding } from "../api/finding.ts";
import type { Setup } from "../app/setup.ts";
import { type Config, coreShape, isSecretKey, secretsIn } from "../config/schema.ts";
import { SetupError } from "../lib/errors.ts";

export type Answers = Partial<Config>;

export function answered<Value>(value: Value): Exclude<Value, symbol> {
  if (prompts.isCancel(value)) throw new SetupError("Cancelled. Nothing was written.");
  return value as Exclude<Value, symbol>;
}

/** Asks for one key and reads the answer as the loader would. An empty answer keeps `current`. */
export async function ask<Key extends keyof Config>(
  key: Key,
  message: string,
  current: Config[Key],
  required = false,
): Promise<Config[Key]> {
  const read = (typed: string) => coreShape[key].safeParse(typed);
  const validate = (typed: string | undefined): string | undefined => {
    if (!typed?.trim()) return required && !current ? "This one is needed." : undefined;
    const problem = read(typed).error?.issues[0]?.message;
    return problem && `It ${problem}.`;
  };
  const typed = answered(
    await (isSecretKey(key)
      ? prompts.password({ message: current ? `${message} (Enter keeps the present one)` : message, validate })
      : prompts.text({ message, validate, placeholder: String(current ?? "") })),
  );
  return typed?.trim() ? (read(typed).data as Config[Key]) : current;
}

/** Asks until the answers pass their live check, or the user keeps them anyway. */
export async function askChecked(
  { config, redactor }: Setup,
  askAll: (current: Config) => Promise<Answers>,
  check: (answers: Answers) => Promise<Finding[]>,
): Promise<Answers> {
  let answers: Answers = {};
  for (;;) {
    answers = await askAll({ ...config.current, ...answers });
    redactor.add(...secretsIn(answers));
    const findings = await check(answers);
    for (const { name, status, detail, fix } of findings) {
      prompts.log[status === "ok" ? "success" : status === "fail" ? "error" : "warn"](
        `${name}: ${redactor.redact(detail)}${fix ? `\n${fix}` : ""}`,
      );
    }
    if (findings.every(({ status }) => status !== "fail")) return answers;
    if (!answered(await prompts.confirm({ message: "Enter it again?" }))) return answers;
  }
}
