/** What each bundled plugin is for. Several have no tool or command that would tell. */
export const PURPOSES: Record<string, { en: string; "zh-CN": string }> = {
  time: { en: "Tells the time.", "zh-CN": "查询时间。" },
  web: { en: "Searches the web and reads pages.", "zh-CN": "搜索和读取网页。" },
  sandbox: { en: "Runs code, once a sandbox is set.", "zh-CN": "运行代码，需要先配置沙箱。" },
  image: { en: "Draws pictures.", "zh-CN": "画图。" },
  scheduler: { en: "Reminders and repeating tasks.", "zh-CN": "提醒和重复任务。" },
  file: { en: "Reads the files that members send.", "zh-CN": "读取成员发送的文件。" },
  skills: { en: "Instructions that the model loads when it needs them.", "zh-CN": "模型按需加载的操作说明。" },
  mcp: { en: "The tools of MCP servers.", "zh-CN": "MCP 服务器提供的工具。" },
  memory: { en: "Remembers facts, and searches past talk and documents.", "zh-CN": "记住事实，搜索聊天记录和文档。" },
  media: { en: "Transcribes voice and describes pictures.", "zh-CN": "转写语音，描述图片。" },
  focus: { en: "Joins in unasked.", "zh-CN": "主动参与聊天。" },
  catchup: { en: "Sums up what was missed, and the daily digest.", "zh-CN": "总结错过的聊天，以及每日摘要。" },
  group: { en: "Polls, reactions, pins and finding members.", "zh-CN": "投票、表情回应、置顶和查找成员。" },
  moderation: {
    en: "Screens newcomers, and proposes moderation to the admins.",
    "zh-CN": "检测新成员广告，向管理员提议处理。",
  },
  welcome: { en: "Greets newcomers.", "zh-CN": "欢迎新成员。" },
  openers: {
    en: "Breaks a long silence, and says good morning and good night.",
    "zh-CN": "冷场时主动开口，以及早晚问候。",
  },
  stickers: { en: "Sends stickers.", "zh-CN": "发送贴纸。" },
  speech: { en: "Answers by voice.", "zh-CN": "用语音回复。" },
  profiles: {
    en: "Keeps short profiles of members, and the group's slang.",
    "zh-CN": "记录成员的简短档案和本群用语。",
  },
  pseudonyms: {
    en: "Hides members' names from the model's provider, in groups that ask for it.",
    "zh-CN": "在开启了该功能的群里，对模型服务商隐藏成员姓名。",
  },
  personas: { en: "The characters that groups pick from.", "zh-CN": "供各群选择的角色。" },
  business: {
    en: "Answers the private chats of a connected Telegram account.",
    "zh-CN": "回复已连接的 Telegram 账号的私聊。",
  },
  casual: { en: "Short, plain replies in a few messages.", "zh-CN": "简短、不带格式、分几条发出的回复。" },
};
