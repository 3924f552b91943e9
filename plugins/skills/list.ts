import { readFile } from "node:fs/promises";
import { type ConsoleList, type ListScope, pageOfItems, Refused } from "skald-bot/plugin";
import type { Catalog, Listing } from "./catalog.ts";
import { decodeSkill, MAX_SKILL_BYTES } from "./format.ts";
import { label, SkillError, texts } from "./texts.ts";

export function skillList(catalog: Catalog): ConsoleList {
  async function listingOf(name: string, { chat, locale }: ListScope, isOwn: boolean): Promise<Listing> {
    const listing = (await catalog.listings(chat)).find((one) => one.name === name && (one.state === "own") === isOwn);
    if (!listing) throw new Refused(texts[locale].gone);
    return listing;
  }

  return {
    name: "skills",
    page: { name: "skills", title: label((words) => words.title) },
    title: label((words) => words.title),
    hint: {
      en: "Instructions that the bot follows for one kind of job. Switch the operator's on or off, or add your own.",
      "zh-CN": "技能是机器人做某一类事情时遵循的说明。可以开关运营者提供的技能，也可以添加本群自己的。",
    },
    async read(query, { chat, locale }) {
      const items = (await catalog.listings(chat)).map(({ name, description, secrets, state }) => ({
        id: name,
        title: name,
        text: [description, ...(secrets.length ? [texts[locale].needs(secrets.join(", "))] : [])].join("\n"),
        ...(state !== "own" && { on: state === "subscribed", fixed: true }),
      }));
      return pageOfItems(items, query);
    },
    remove: async (name, scope) => catalog.remove(scope, (await listingOf(name, scope, true)).name),
    async toggle(name, on, scope) {
      if (((await listingOf(name, scope, false)).state === "subscribed") !== on)
        await catalog.subscribe(scope, name, on);
    },
    upload: {
      label: { en: "Upload a SKILL.md", "zh-CN": "上传 SKILL.md" },
      extensions: [".md"],
      maxBytes: MAX_SKILL_BYTES,
      async run({ path }, scope) {
        const words = texts[scope.locale];
        try {
          const { skill, outcome } = await catalog.install(scope, await decodeSkill(await readFile(path)));
          return words[outcome](skill.name);
        } catch (error) {
          throw error instanceof SkillError ? new Refused(words.notInstalled(error.say(words))) : error;
        }
      },
    },
  };
}
