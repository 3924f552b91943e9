import { defineTexts, inEachLocale, type Label, type Locale } from "skald-bot/plugin";
import { contentsOf, type Profile } from "./profile.ts";

export const words = defineTexts({
  en: {
    title: "Knowing people",
    hint: "Keeps a short profile of each member, and the group's slang, when talk is summarised. Members see and erase theirs with /profile.",
    name: "Name",
    language: "Language",
    interests: "Interests",
    avoid: "Avoid",
    colon: ": ",
    comma: "; ",
    yours: "Your profile in this group:",
    none: "I have no profile of you in this group.",
    help: [
      "To correct it: /profile name, language, interests or avoid, and then your words.",
      "/profile erase erases it, or only the field that you add.",
      "/profile off also stops me picking up more.",
    ].join("\n"),
    groupOff: "Profiles are off here. An admin can turn on “Knowing people” in /gadmin.",
    memberOff: "I pick up nothing about you until you send /profile on.",
    muted: "I neither use it nor add to it until you send /unmuteme.",
    notUnderstood: "I did not understand that, and changed nothing.",
    notSaved: "Not saved: I keep no profile of you here at present.",
    tooLong: (chars: number) => `Not saved: a field has at most ${chars} characters.`,
    groupsOnly: "A profile stays in its group, so send /profile there.",
    sharedIdentity: "Only people have profiles. Send /profile under your own name.",
    profiles: "Profiles",
    aboutProfiles: "What members said of themselves. Only they can correct theirs, with /profile.",
    slang: "Slang",
    aboutSlang: "The model is told a word's meaning when a question uses it.",
    search: "Search",
    nothingYet: "Nothing yet. With “Knowing people” on, this fills as talk is summarised.",
    gone: "That is no longer there.",
    deletedProfile: "Deleted a member's profile",
    deletedTerm: "Deleted a word of the group's slang",
  },
  "zh-CN": {
    title: "认识成员",
    hint: "总结聊天时，顺便记下每位成员的简短档案和本群用语。成员可以用 /profile 查看或删除自己的档案。",
    name: "称呼",
    language: "语言",
    interests: "兴趣",
    avoid: "避免",
    colon: "：",
    comma: "；",
    yours: "你在本群的档案：",
    none: "我没有你在本群的档案。",
    help: [
      "修改：/profile 称呼、语言、兴趣或避免，空一格再写内容。",
      "/profile 删除 可删除全部，后面加上某一项则只删那一项。",
      "/profile 关闭 还会让我不再记录。",
    ].join("\n"),
    groupOff: "本群未开启档案。管理员可以在 /gadmin 中开启“认识成员”。",
    memberOff: "在你发送 /profile 开启 之前，我不会从聊天中记录你的信息。",
    muted: "在你发送 /unmuteme 之前，我不会使用或补充它。",
    notUnderstood: "我没看懂，没有做任何修改。",
    notSaved: "未保存：目前我不在这里记录你的档案。",
    tooLong: (chars) => `未保存：每一项最多 ${chars} 个字符。`,
    groupsOnly: "档案只属于所在的群，请在群里发送 /profile。",
    sharedIdentity: "只有个人才有档案，请以自己的身份发送 /profile。",
    profiles: "成员档案",
    aboutProfiles: "成员关于自己的说法。只有本人可以用 /profile 修改。",
    slang: "本群用语",
    aboutSlang: "提问中出现某个词时，模型才会得知它的意思。",
    search: "搜索",
    nothingYet: "暂无内容。开启“认识成员”后，总结聊天时会逐渐补充。",
    gone: "这一项已不存在。",
    deletedProfile: "删除了一位成员的档案",
    deletedTerm: "删除了一条本群用语",
  },
});

export function label(name: Exclude<keyof typeof words.en, "tooLong">): Label {
  return inEachLocale((locale) => words[locale][name]);
}

/** A line for each field that has notes. */
export function described(profile: Profile, locale: Locale): string {
  const say = words[locale];
  return contentsOf(profile)
    .map(([field, texts]) => say[field] + say.colon + texts.join(say.comma))
    .join("\n");
}
