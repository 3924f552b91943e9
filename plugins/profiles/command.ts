import { type Command, type CommandScope, oneLine } from "skald-bot/plugin";
import { ALL_FIELDS, changeProfile, eraseFields, type Field, folded, profileOf, write } from "./profile.ts";
import { isOn } from "./switch.ts";
import { described, words } from "./texts.ts";

/** A member writes all of a field at once, so it may be as long as several notes. */
const WRITTEN_CHARS = 200;

type Verb = Field | "erase" | "off" | "on";

const VERBS: Record<Verb, RegExp> = {
  name: /^(?:name|称呼|稱呼|名字)$/,
  language: /^(?:language|语言|語言)$/,
  interests: /^(?:interests?|兴趣|興趣)$/,
  avoid: /^(?:avoid|避免)$/,
  erase: /^(?:erase|delete|clear|删除|刪除|清除)$/,
  off: /^(?:off|关闭?|關閉?)$/,
  on: /^(?:on|开启?|開啟?)$/,
};

function verbOf(word: string): Verb | undefined {
  return (Object.keys(VERBS) as Verb[]).find((verb) => VERBS[verb].test(folded(word)));
}

/** Carries out what follows the command. Returns why nothing was changed, if so. */
async function change({ chat, speaker: { id }, args }: CommandScope): Promise<string | undefined> {
  const say = words[chat.locale];
  const [, first = "", rest = ""] = /^([^\s:：]*)[\s:：]*(.*)$/.exec(oneLine(args)) ?? [];
  const verb = verbOf(first);
  if (verb === "erase") {
    const fields = ALL_FIELDS.filter((field) => !rest || field === verbOf(rest));
    if (!fields.length) return say.notUnderstood;
    await eraseFields(chat, id, fields);
  } else if (verb === "off" || verb === "on") {
    if (rest) return say.notUnderstood;
    await changeProfile(chat, id, (profile) => Object.assign(profile, { isOff: verb === "off" || undefined }));
    if (verb === "off") await eraseFields(chat, id, ALL_FIELDS);
  } else {
    if (!verb || !rest) return say.notUnderstood;
    if (!isOn(chat) || chat.isBlocked(id)) return say.notSaved;
    if (rest.length > WRITTEN_CHARS) return say.tooLong(WRITTEN_CHARS);
    await write(chat, id, verb, rest);
  }
}

export const profileCommand: Command = {
  name: "profile",
  description: { en: "See, correct or erase my profile", "zh-CN": "查看、修改或删除我的档案" },
  evenBlocked: true,
  async run(scope) {
    const { chat, speaker, args } = scope;
    const say = words[chat.locale];
    if (chat.kind !== "group") return say.groupsOnly;
    if (speaker.kind !== "user") return say.sharedIdentity;
    const refusal = args ? await change(scope) : undefined;
    const profile = await profileOf(chat, speaker.id);
    const held = described(profile, chat.locale);
    const parts = [
      refusal,
      held ? `${say.yours}\n${held}` : say.none,
      !isOn(chat) ? say.groupOff : chat.isMuted(speaker.id) ? say.muted : profile.isOff && say.memberOff,
      (refusal === say.notUnderstood || (!args && (held || isOn(chat)))) && say.help,
    ];
    return { text: parts.filter(Boolean).join("\n\n"), inert: true };
  },
};
