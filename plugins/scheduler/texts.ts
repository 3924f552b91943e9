import { defineTexts } from "skald-bot/plugin";
import type { Steps } from "./repeat.ts";
import type { Doubt } from "./when/index.ts";

const CHINESE_UNITS = { minute: "分钟", day: "天", month: "个月" };

export const words = defineTexts({
  en: {
    doubts: {
      noTime:
        "Say when, then what:\n/remind 30m drink water\n/remind tomorrow 6pm call home\n/remind every Monday 9am standup",
      leftover:
        'Which time do you mean? I could not place all that this says about time. Put the time first, and words that name another in quotes:\n/remind 6pm "pack for tomorrow"',
      unclear:
        "When exactly? I can set one time, or one repeat of a minute or more:\n/remind Friday 18:30 call home\n/remind every 2 hours stretch",
      whichDay: "Which day do you mean? Give its date:\n/remind March 5 9am pay the rent",
      whichHalf: "In the morning or the evening? Add am or pm, or write 06:00 or 18:00.",
      whichOrder: "Which is the day and which the month? Name the month, as in March 4, or write YYYY-MM-DD.",
      whichTime: "At what time? Add one, such as 18:30.",
      noSuch: "I find no such day or time. Which do you mean?",
      shortMonths: 'Not every month has that day. Do you mean "the last day of every month", or a day up to the 28th?',
    } as Record<Doubt, string>,
    ofWhat: "What shall I remind you of? Add it after the time, or send the command in reply to a message.",
    withdrawn: "The reminder that this message had set is cancelled.",
    set: (weekday: string, time: string) => `Reminder set for ${weekday} ${time}. See /tasks.`,
    setRepeating: (weekday: string, time: string, then: string) =>
      `Repeating reminder set for ${weekday} ${time}, then ${then} and so on. See /tasks.`,
    every: ({ count, unit }: Steps) => (count === 1 ? `every ${unit}` : `every ${count} ${unit}s`),
    past: (time: string) => `${time} is in the past.`,
    tooFar: (years: number) => `That is more than ${years} years away.`,
    tooLong: (chars: number) => `A task may have at most ${chars} characters.`,
    tooMany: (count: number) => `This chat already has ${count} tasks. Cancel one first: /tasks`,
    unknown: "This chat has no such task.",
    notYours: "Only a task's creator or an admin can change it.",
    late: (time: string) => `(Late: this was due at ${time}.)`,
    couldNotRun: "(I could not run this task, so these are its stored words.)",
    noBudget: (time: string) => `(The daily budget is spent until ${time}, so these are the task's stored words.)`,
    pausedAfter: (failures: number) => `It failed ${failures} times in a row and is now paused. Resume it in /tasks.`,
    reason: "a scheduled task came due",
    none: "No tasks are scheduled in this chat.",
    heading: "Scheduled tasks",
    paused: "paused",
    cancel: (number: number) => `Cancel ${number}`,
    resume: (number: number) => `Resume ${number}`,
    cancelled: "Cancelled.",
  },
  "zh-CN": {
    doubts: {
      noTime: "先写时间，再写内容：\n/remind 30分钟后 喝水\n/remind 明天下午3点 开会\n/remind 每周一上午9点 例会",
      leftover:
        "你指的是哪个时间？这句话里还有我拿不准的时间。请把时间写在最前面，提到其他时间的内容加上引号：\n/remind 晚上8点 “准备明天的会”",
      unclear:
        "具体是什么时候？一次只能设一个时间，或一种间隔至少一分钟的重复：\n/remind 周五18:30 打电话\n/remind 每2小时 起来活动",
      whichDay: "你指的是哪一天？请写出日期：\n/remind 3月5日上午9点 交房租",
      whichHalf: "是早上还是晚上？请写明，例如“早上6点”或“18:00”。",
      whichOrder: "哪个是月，哪个是日？请写成“3月4日”这样。",
      whichTime: "几点提醒？请加上时间，例如 18:30。",
      noSuch: "没有这个日期或时间。你指的是什么时候？",
      shortMonths: "不是每个月都有这一天。你是指“每月最后一天”，还是 28 号及以前的某一天？",
    },
    ofWhat: "要提醒什么？请写在时间后面，或用这条命令回复一条消息。",
    withdrawn: "这条消息之前设置的提醒已取消。",
    set: (weekday, time) => `已设置提醒：${weekday} ${time}。发送 /tasks 可查看。`,
    setRepeating: (weekday, time, then) =>
      `已设置重复提醒：${weekday} ${time}，下一次是 ${then}，依此类推。发送 /tasks 可查看。`,
    every: ({ count, unit }) => `每 ${count} ${CHINESE_UNITS[unit]}`,
    past: (time) => `${time} 已经过去了。`,
    tooFar: (years) => `时间超过了 ${years} 年。`,
    tooLong: (chars) => `任务内容最多 ${chars} 个字符。`,
    tooMany: (count) => `本群已有 ${count} 个任务，请先取消一个：/tasks`,
    unknown: "本群没有这个任务。",
    notYours: "只有任务的创建者或管理员可以修改它。",
    late: (time) => `（已延迟：原定 ${time}。）`,
    couldNotRun: "（任务没能执行，以上是它保存的原文。）",
    noBudget: (time) => `（今天的额度已用完，${time} 重置；以上是任务保存的原文。）`,
    pausedAfter: (failures) => `已连续失败 ${failures} 次，任务已暂停。可在 /tasks 中恢复。`,
    reason: "定时任务到期",
    none: "本群没有定时任务。",
    heading: "定时任务",
    paused: "已暂停",
    cancel: (number) => `取消 ${number}`,
    resume: (number) => `恢复 ${number}`,
    cancelled: "已取消。",
  },
});
