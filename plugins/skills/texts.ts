import { defineTexts } from "skald-bot/plugin";

export const texts = defineTexts({
  en: {
    title: "Skills",
    addCommand: "Install a SKILL.md for this chat",
    usage: "Send /add_skill with a SKILL.md attached, in reply to one, or followed by its text.",
    installed: (name: string) => `Installed the skill ${name}.`,
    replaced: (name: string) => `Replaced the skill ${name}.`,
    removed: (name: string) => `Removed the skill ${name}.`,
    subscribed: (name: string) => `Subscribed to the skill ${name}.`,
    unsubscribed: (name: string) => `Unsubscribed from the skill ${name}.`,
    notInstalled: (cause: string) => `Not installed. ${cause}`,
    notUtf8: "SKILL.md is not UTF-8 text. Save it again with the encoding UTF-8.",
    tooLarge: (kilobytes: number) => `SKILL.md is larger than ${kilobytes} KB.`,
    tooMany: (most: number) => `A chat can have ${most} skills of its own. Remove one in /gadmin.`,
    noFrontMatter: "SKILL.md must start with its name and description between two lines of ---.",
    longFrontMatter: (most: number) => `The front matter is longer than ${most} characters.`,
    deepFrontMatter: (most: number) => `The front matter is nested more than ${most} levels deep.`,
    badYaml: (line: number) =>
      `Line ${line} is not valid YAML. Write "key: value" with a plain colon and a space, each key once, and quote a value that holds a colon.`,
    name: 'It needs a line "name: …" (a plain colon and a space) with up to 64 letters, digits and hyphens.',
    description: 'It needs a line "description: …" (a plain colon and a space) with up to 1,024 characters.',
    secrets: "secrets must list up to 10 names such as WEATHER_API_KEY, and no system variable such as PATH.",
    noBody: "There are no instructions after the front matter.",
    market: (page: number, pages: number) => `Skills market (${page}/${pages})\n✅ subscribed · 📌 this chat's own`,
    empty: "There are no skills yet. Install one with /add_skill.",
    gone: "That skill is no longer there.",
    needs: (names: string) => `It needs these secrets, which you enter under Keys: ${names}.`,
    warning: "Members who can run code can get at a skill's secrets.",
    subscribe: "Subscribe",
    unsubscribe: "Unsubscribe",
    remove: "Remove",
  },
  "zh-CN": {
    title: "技能",
    addCommand: "为本群安装 SKILL.md",
    usage: "发送 /add_skill 时附上 SKILL.md、回复该文件，或在命令后写上它的内容。",
    installed: (name) => `已安装技能 ${name}。`,
    replaced: (name) => `已替换技能 ${name}。`,
    removed: (name) => `已删除技能 ${name}。`,
    subscribed: (name) => `已订阅技能 ${name}。`,
    unsubscribed: (name) => `已退订技能 ${name}。`,
    notInstalled: (cause) => `未安装。${cause}`,
    notUtf8: "SKILL.md 不是 UTF-8 文本，请以 UTF-8 编码重新保存。",
    tooLarge: (kilobytes) => `SKILL.md 超过 ${kilobytes} KB。`,
    tooMany: (most) => `每个群最多安装 ${most} 个技能，请先在 /gadmin 中删除一个。`,
    noFrontMatter: "SKILL.md 的开头须在两行 --- 之间写明 name 和 description。",
    longFrontMatter: (most) => `开头的元数据超过 ${most} 个字符。`,
    deepFrontMatter: (most) => `开头的元数据嵌套超过 ${most} 层。`,
    badYaml: (line) =>
      `第 ${line} 行不是有效的 YAML。请写成“键: 值”（半角冒号加空格），键不要重复，含冒号的值要加引号。`,
    name: "需要一行“name: …”（半角冒号加空格），最多 64 个字母、数字或连字符。",
    description: "需要一行“description: …”（半角冒号加空格），最多 1024 个字符。",
    secrets: "secrets 最多列出 10 个名称（如 WEATHER_API_KEY），且不能是 PATH 等系统变量。",
    noBody: "元数据之后没有技能说明。",
    market: (page, pages) => `技能市场（${page}/${pages}）\n✅ 已订阅 · 📌 本群安装`,
    empty: "还没有技能，可用 /add_skill 安装。",
    gone: "该技能已不存在。",
    needs: (names) => `它需要以下密钥，请在“密钥”中填写：${names}。`,
    warning: "能运行代码的成员都能取得技能的密钥。",
    subscribe: "订阅",
    unsubscribe: "退订",
    remove: "删除",
  },
});

export type Words = (typeof texts)["en"];

/** One text in every language. */
export function label(say: (words: Words) => string): Record<keyof typeof texts, string> {
  return { en: say(texts.en), "zh-CN": say(texts["zh-CN"]) };
}

/** Why a skill is refused, in words that a chat may be shown. */
export class SkillError extends Error {
  constructor(readonly say: (words: Words) => string) {
    super(say(texts.en));
  }
}
