import { type Command, type CommandScope, describeError } from "skald-bot/plugin";
import type { Catalog } from "./catalog.ts";
import { checkSize, decodeSkill } from "./format.ts";
import { label, SkillError, texts } from "./texts.ts";

/** What came with the command goes before what it replies to. */
async function givenText({ args, message, chat, signal }: CommandScope): Promise<string | undefined> {
  const attachments = [...message.attachments, ...(args ? [] : (message.replyTo?.attachments ?? []))];
  const file = attachments.find(({ kind }) => kind === "document");
  if (!file) return args || message.replyTo?.text;
  checkSize(file.size ?? 0);
  const bytes = await chat.download(file, signal).catch((error: unknown) => {
    signal.throwIfAborted();
    throw new SkillError(() => describeError(error));
  });
  return decodeSkill(bytes);
}

export function addSkillCommand(catalog: Catalog): Command {
  return {
    name: "add_skill",
    description: label((words) => words.addCommand),
    access: "admin",
    async run(scope) {
      const words = texts[scope.chat.locale];
      try {
        const text = await givenText(scope);
        if (text === undefined) return words.usage;
        const { skill, outcome } = await catalog.install(scope, text);
        const done = words[outcome](skill.name);
        return skill.secrets.length ? `${done}\n${words.needs(skill.secrets.join(", "))} ${words.warning}` : done;
      } catch (error) {
        if (error instanceof SkillError) return words.notInstalled(error.say(words));
        throw error;
      }
    },
  };
}
