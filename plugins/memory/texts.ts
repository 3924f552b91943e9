import { defineTexts, describeError, type Label, type Locale } from "skald-bot/plugin";

export const texts = defineTexts({
  en: {
    title: "Memory",
    switch: "Remember and recall",
    off: "Memory is off in this chat. An admin can turn it on in /gadmin.",
    memoryCommand: "See, correct and delete what I remember",
    none: "I have no memories here. Ask me to remember something.",
    heading: (page: number, pages: number) => `Memories, page ${page} of ${pages}. Press a number to change one.`,
    group: "the group",
    about: (who: string) => `About ${who}`,
    from: (who: string) => `From ${who}`,
    noticed: "Picked up from the talk",
    correct: "Correct",
    delete: "Delete",
    back: "‹ Back",
    typeCorrection: "Reply to this message with the new wording.",
    deleted: "Deleted.",
    unknownMemory: "There is no such memory here.",
    notYours: "Only the member whose memory it is, or an admin, can change it.",
    unknownMember: "Nobody with that user id has written here.",
    badLength: (most: number) => `A memory must have from 1 to ${most} characters.`,
    tooManyMemories: (most: number) => `This chat has ${most} memories, which is the limit. Delete some first.`,
    nothingKept: "Recall: all that I know of this chat was in view already.",
    noQuery: "Recall: the message names nothing to look for.",
    recallQuery: (terms: string) => `Recall query: ${terms}`,
    recalled: (hits: string) => `Recalled (id, score): ${hits}`,
    leftOut: (hits: string) => `Left out as weak, repeated or too long: ${hits}`,
    withoutViking: (cause: string) => `Recalled without OpenViking: ${cause}`,
    withoutEmbeddings: (cause: string) => `Recalled without embeddings: ${cause}`,
    embeddingsDown: (cause: string) =>
      `The embedding model keeps failing (${cause}). I recall by words alone, and catch up later. Run skald doctor.`,
    compactCommand: "Summarise the talk so far, to shorten my context",
    compacted: "Summarised. The messages themselves can still be searched.",
    nothingToCompact: "There is nothing new to summarise.",
    notCompacted: "The summary failed, so nothing was changed.",
    resources: "Resources",
    resourceCommand: "Add a URL or a file for me to consult",
    resourceUsage: "Send /add_resource with a URL, or with a file, or in reply to a file.",
    resourceAdded: (title: string) => `Added: ${title}`,
    resourceQueued: (title: string) => `OpenViking will import ${title}. It can be searched once that is done.`,
    notAdded: (cause: string) => `Not added. ${cause}`,
    replaceByCommand: "That would replace an admin's document. An admin can do so with /add_resource.",
    noResources: "There are no resources. Add one with /add_resource.",
    noText: "It has no text.",
    notText: (tried: string) =>
      `It cannot be read as ${tried} text. If it is text, name its encoding: /add_resource encoding=gb18030, or big5, shift_jis, windows-1252 or utf-16le.`,
    needsWeb: "Reading a URL needs the web plugin, which is switched off.",
    needsViking: "A zipped folder or a Git repository needs OpenViking. Add the files one by one.",
    tooManyResources: (most: number) => `This chat has ${most} resources, which is the limit. Delete one in /gadmin.`,
    status: (isOn: boolean, memories: number, resources: number) =>
      `Memory is ${isOn ? "on" : "off"}.\nMemories: ${memories}\nResources: ${resources}`,
    export: "Export to this chat",
    exported: "Exported the chat's memory",
    erase: "Erase it all",
    confirmErase: "Erase every message, memory, summary and resource that I keep of this chat? It cannot be undone.",
    yesErase: "Yes, erase",
    erased: "Erased the chat's memory",
    vikingCommand: "OpenViking's health and backlog; /viking sync sends it now",
    noViking: "OPENVIKING_URL is not set, so memory uses the embedded store alone.",
    vikingStatus: (isUp: boolean, detail: string, backlog: number, lastError?: string) =>
      `OpenViking: ${isUp ? "healthy" : "failing"} (${detail})\nBacklog: ${backlog}\nLast error: ${lastError ?? "none"}`,
    vikingDown: (cause: string) =>
      `OpenViking keeps failing (${cause}). I answer without it, and what it misses is sent later. See /viking.`,
    addedResource: "Added a resource",
    deletedResource: "Deleted a resource",
  },
  "zh-CN": {
    title: "记忆",
    switch: "记忆与回忆",
    off: "本群已关闭记忆。管理员可以在 /gadmin 中开启。",
    memoryCommand: "查看、更正或删除我记住的内容",
    none: "这里还没有记忆。可以让我记住一些事。",
    heading: (page, pages) => `记忆，第 ${page}/${pages} 页。点击编号可修改。`,
    group: "本群",
    about: (who) => `关于：${who}`,
    from: (who) => `来自：${who}`,
    noticed: "从聊天中自动记下",
    correct: "更正",
    delete: "删除",
    back: "‹ 返回",
    typeCorrection: "请回复本消息，写下新的内容。",
    deleted: "已删除。",
    unknownMemory: "这里没有这条记忆。",
    notYours: "只有记忆所属的成员或管理员可以修改它。",
    unknownMember: "这个用户 ID 没有在这里发过言。",
    badLength: (most) => `一条记忆的长度须在 1 到 ${most} 个字符之间。`,
    tooManyMemories: (most) => `本群已有 ${most} 条记忆，达到上限。请先删除一些。`,
    nothingKept: "回忆：本群的全部内容都已在眼前，无需回忆。",
    noQuery: "回忆：消息中没有可查找的内容。",
    recallQuery: (terms) => `回忆查询：${terms}`,
    recalled: (hits) => `已回忆（ID、得分）：${hits}`,
    leftOut: (hits) => `因相关度低、重复或过长而略去：${hits}`,
    withoutViking: (cause) => `本次回忆未使用 OpenViking：${cause}`,
    withoutEmbeddings: (cause) => `本次回忆未使用向量：${cause}`,
    embeddingsDown: (cause) => `向量模型持续出错（${cause}）。我暂时只按词语回忆，稍后补齐。请运行 skald doctor。`,
    compactCommand: "总结目前的对话，缩短我的上下文",
    compacted: "已总结。原消息仍然可以搜索。",
    nothingToCompact: "没有需要总结的新内容。",
    notCompacted: "总结失败，没有做任何改动。",
    resources: "资料",
    resourceCommand: "添加网址或文件供我查阅",
    resourceUsage: "发送 /add_resource 并附上网址或文件，或用它回复一个文件。",
    resourceAdded: (title) => `已添加：${title}`,
    resourceQueued: (title) => `OpenViking 将导入 ${title}，完成后即可搜索。`,
    notAdded: (cause) => `未添加。${cause}`,
    replaceByCommand: "这会替换管理员添加的资料。管理员可以用 /add_resource 替换。",
    noResources: "还没有资料。可以用 /add_resource 添加。",
    noText: "其中没有文字。",
    notText: (tried) =>
      `无法按 ${tried} 文本读取。如果它是文本，请指明编码：/add_resource encoding=gb18030，或 big5、shift_jis、windows-1252、utf-16le。`,
    needsWeb: "读取网址需要 web 插件，但它已关闭。",
    needsViking: "压缩文件夹或 Git 仓库需要 OpenViking。请逐个添加文件。",
    tooManyResources: (most) => `本群已有 ${most} 份资料，达到上限。请先在 /gadmin 中删除一份。`,
    status: (isOn, memories, resources) =>
      `记忆已${isOn ? "开启" : "关闭"}。\n记忆：${memories} 条\n资料：${resources} 份`,
    export: "导出到本群",
    exported: "导出了本群的记忆",
    erase: "全部清除",
    confirmErase: "要清除我保存的本群所有消息、记忆、总结和资料吗？此操作无法撤销。",
    yesErase: "确认清除",
    erased: "清除了本群的记忆",
    vikingCommand: "查看 OpenViking 的状态和积压；/viking sync 立即同步",
    noViking: "未设置 OPENVIKING_URL，记忆只使用内置存储。",
    vikingStatus: (isUp, detail, backlog, lastError) =>
      `OpenViking：${isUp ? "正常" : "故障"}（${detail}）\n积压：${backlog}\n最近的错误：${lastError ?? "无"}`,
    vikingDown: (cause) => `OpenViking 持续出错（${cause}）。我会不依赖它继续回答，遗漏的内容稍后补发。详见 /viking。`,
    addedResource: "添加了一份资料",
    deletedResource: "删除了一份资料",
  },
});

export type Words = (typeof texts)["en"];

export function label(pick: (words: Words) => string): Label {
  return { en: pick(texts.en), "zh-CN": pick(texts["zh-CN"]) };
}

/** Something that will not be done. The model reads its message, and people read it in their language. */
export class Refusal extends Error {
  constructor(readonly say: (words: Words) => string) {
    super(say(texts.en));
  }

  /** For errors whose cause can be shown. */
  static from(error: unknown): never {
    throw new Refusal(() => describeError(error));
  }
}

/** Rethrows any other error. */
export function reasonOf(error: unknown, locale: Locale): string {
  if (error instanceof Refusal) return error.say(texts[locale]);
  throw error;
}
