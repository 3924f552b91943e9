import { defineTexts, inEachLocale, type Label, type Locale } from "skald-bot/plugin";

const count = (messages: number): string => `${messages} message${messages === 1 ? "" : "s"}`;

const en = {
  catchupCommand: "Sum up what you missed",
  catchup: "Catch-up",
  toolsTitle: "Catching up",
  tool: "Sums up the talk of the last hours or days",
  whichSpan:
    "I did not understand that span. Try /catchup 8h, 90m, 2d, today or yesterday. Alone, /catchup begins where you last spoke, and in reply to a message, at that one.",
  notKept: "I have not kept that message. Reply to a member's message, or give a span such as /catchup 8h.",
  nothingSince: (from: string) => `Nobody has written here since ${from}.`,
  nothingOn: (date: string) => `Nobody wrote here on ${date}.`,
  tryLonger: "To look further back, give a longer span, such as /catchup 2d.",
  atWork: (messages: number) => `I am reading ${count(messages)}, which takes a while. /stop ends it.`,
  extent: (messages: number, from: string, to: string) => `${count(messages)}, ${from} – ${to}`,
  headings: { topic: "Topics", decision: "Decisions", question: "Open questions" },
  forYou: "For you",
  forYouLatest: (shown: number, all: number) => `For you (the latest ${shown} of ${all})`,
  nothingOfNote: "Nothing of note was said.",
  halts: {
    time: "This has taken as long as one summary may.",
    size: "This is more than one summary may read.",
    failure: "The model failed.",
    changed: "Messages kept being edited or erased while I read.",
  },
  reached: (read: number, all: number, from: string) =>
    `I got as far as ${from}, and this covers ${read} of ${count(all)}. What is done is kept, so a later /catchup goes on from there.`,
  unmerged: "I read all of it but could not join the parts, so these are points from each.",
  declined: (messages: number, when: string) =>
    `The model's content filter declined ${count(messages)}, which I passed over: ${when}.`,
  digest: "Daily digest",
  digestCommand: "Post a summary every day",
  digestOff: "The daily digest is off.",
  digestOn: (time: string, zone: string, date: string) =>
    `The daily digest is posted at ${time} (${zone}), next on ${date}.`,
  digestPaused: (time: string) => `The daily digest of ${time} is paused. Set its time again to resume it.`,
  inAnotherTopic: "It goes to another topic; set it here to move it.",
  digestUsage: "/digest 21:00 sets its time, and /digest off ends it.",
  digestAbout:
    "It sums up the talk since the last one, from this chat's token budget. A silent day costs nothing. Choose a time, or reply to this message with one.",
  whichTime: "I did not understand that time, and changed nothing. Write it as 21:00 or 9pm.",
  turnOff: "Turn off",
  loggedDigest: (time: string) => `Set the daily digest to ${time}`,
  loggedDigestOff: "Turned the daily digest off",
};

export const texts: Record<Locale, typeof en> = defineTexts({
  en,
  "zh-CN": {
    catchupCommand: "总结你错过的消息",
    catchup: "消息回顾",
    toolsTitle: "消息回顾",
    tool: "总结最近几小时或几天的聊天",
    whichSpan:
      "没看懂这个时间范围。可以写 /catchup 8小时、90分钟、两天、今天或昨天。只发 /catchup 会从你上次发言开始；回复某条消息发送，则从那条开始。",
    notKept: "我没有保存那条消息。请回复某位成员的消息，或写明范围，例如 /catchup 8小时。",
    nothingSince: (from) => `${from} 之后这里没有人发言。`,
    nothingOn: (date) => `${date} 这里没有人发言。`,
    tryLonger: "想看更早的，请写更长的范围，例如 /catchup 两天。",
    atWork: (messages) => `正在阅读 ${messages} 条消息，需要一点时间。发送 /stop 可停止。`,
    extent: (messages, from, to) => `${messages} 条消息，${from} – ${to}`,
    headings: { topic: "话题", decision: "决定", question: "待解决的问题" },
    forYou: "与你有关",
    forYouLatest: (shown, all) => `与你有关（共 ${all} 条，以下是最近 ${shown} 条）`,
    nothingOfNote: "没有值得一提的内容。",
    halts: {
      time: "已达到单次总结的时间上限。",
      size: "已达到单次总结的阅读量上限。",
      failure: "模型出错了。",
      changed: "阅读期间不断有消息被编辑或删除。",
    },
    reached: (read, all, from) =>
      `我读到了 ${from}，以下涵盖 ${all} 条消息中的 ${read} 条。已完成的部分会保留，之后再发 /catchup 会接着读。`,
    unmerged: "消息已全部读完，但没能合并，以下是各部分的要点。",
    declined: (messages, when) => `模型的内容审核拒绝了 ${messages} 条消息，已跳过：${when}。`,
    digest: "每日摘要",
    digestCommand: "每天发一份聊天摘要",
    digestOff: "每日摘要已关闭。",
    digestOn: (time, zone, date) => `每日摘要在 ${time}（${zone}）发送，下一次是 ${date}。`,
    digestPaused: (time) => `${time} 的每日摘要已暂停，重新设置时间即可恢复。`,
    inAnotherTopic: "它发往另一个话题；在这里重新设置即可移过来。",
    digestUsage: "/digest 21:00 设置时间，/digest off 关闭。",
    digestAbout:
      "它总结上一份摘要之后的聊天，计入本群的 Token 额度；没人发言的日子不产生费用。请选择时间，或回复本消息输入时间。",
    whichTime: "没看懂这个时间，未做任何更改。请写成 21:00 或 晚上9点。",
    turnOff: "关闭摘要",
    loggedDigest: (time) => `将每日摘要设为 ${time}`,
    loggedDigestOff: "关闭了每日摘要",
  },
});

export function label(choose: (say: typeof en) => string): Label {
  return inEachLocale((locale) => choose(texts[locale]));
}
