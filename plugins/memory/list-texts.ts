import { defineTexts } from "skald-bot/plugin";
import type { Imported } from "./import/load.ts";

/** The words of the console's pages. */
export const listTexts = defineTexts({
  en: {
    history: "History",
    searchHistory: "Search all that was said here",
    noHistory: "Nothing has been said here yet.",
    imported: "imported",
    memories: "Memories",
    aboutMemories: "What the bot was told to remember, or noticed. A correction counts as an admin's word.",
    searchMemories: "Search the memories",
    addMemory: "Add a memory",
    corrected: "Corrected a memory",
    deleted: "Deleted a memory",
    added: "Added a memory",
    documents: "Documents",
    aboutDocuments:
      "Rules, FAQs and the like. The bot recalls their passages unasked, and trusts them over what members claim.",
    uploadDocument: "Upload a document",
    addUrl: "Or add a web page by its address",
    import: "Import",
    aboutImport:
      "Give the bot the talk from before it came. In Telegram Desktop, open the group, choose Export chat history, set Format to JSON, and upload the result.json. Importing it again adds nothing twice.",
    uploadExport: "Upload result.json",
    didImport: ({ added, known, unreadable }: Imported) =>
      `Imported ${added} messages; ${known} were already there.${unreadable ? ` Skipped ${unreadable} that could not be read.` : ""}`,
    recall: "Try a question",
    aboutRecall:
      "See what the bot would recall for a question, besides the latest talk, which it always sees. No answer is made.",
    question: "Type a question",
    noQuestion: "Type a question above.",
    recalled: "What the model would be given",
    nothing: "Nothing would be recalled.",
    how: "How that was found",
  },
  "zh-CN": {
    history: "聊天记录",
    searchHistory: "搜索本群的全部消息",
    noHistory: "这里还没有消息。",
    imported: "导入",
    memories: "记忆",
    aboutMemories: "机器人被要求记住或自己留意到的事。更正后的内容视为管理员所说。",
    searchMemories: "搜索记忆",
    addMemory: "添加一条记忆",
    corrected: "更正了一条记忆",
    deleted: "删除了一条记忆",
    added: "添加了一条记忆",
    documents: "资料",
    aboutDocuments: "群规、常见问题等。机器人会主动回忆其中的段落，并且比成员的说法更可信。",
    uploadDocument: "上传资料",
    addUrl: "或按网址添加网页",
    import: "导入",
    aboutImport:
      "把机器人入群之前的聊天记录交给它。在 Telegram Desktop 中打开群组，选择“导出聊天记录”，格式选 JSON，然后上传 result.json。重复导入不会产生重复消息。",
    uploadExport: "上传 result.json",
    didImport: ({ added, known, unreadable }) =>
      `导入了 ${added} 条消息，另有 ${known} 条已存在。${unreadable ? `跳过了 ${unreadable} 条无法读取的。` : ""}`,
    recall: "试问一下",
    aboutRecall: "看看机器人针对一个问题会回忆起什么（最近的对话它总能看到）。不会生成回答。",
    question: "输入一个问题",
    noQuestion: "请在上面输入一个问题。",
    recalled: "会提供给模型的内容",
    nothing: "不会回忆起任何内容。",
    how: "检索过程",
  },
});
