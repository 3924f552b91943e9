import { asMarkdownCode, clip, defineTexts, type Locale, oneLine, type Sender } from "skald-bot/plugin";
import { PROPOSAL_MINUTES, SUSPECT_HOURS } from "./cases.ts";
import type { Action, Measure, Needed, Obstacle, Standing } from "./standing.ts";

const NAME_CHARS = 129;
const UNITS = [
  ["day", 1440],
  ["hour", 60],
  ["minute", 1],
] as const;

/** Each platform has names of its own for them. */
const RIGHTS = defineTexts<Record<Needed, string>>({
  en: { delete: "delete messages", restrict: "restrict and ban members" },
  "zh-CN": { delete: "删除消息", restrict: "禁言和封禁成员" },
});

const lacking = (right: Needed): Record<Locale, string> => ({
  en: `I lack a right. In the group's settings, make me an admin who may ${RIGHTS.en[right]}.`,
  "zh-CN": `我缺少权限。请在群设置中把我设为管理员，并给我${RIGHTS["zh-CN"][right]}的权限。`,
});

export const obstacles: Record<Obstacle, Record<Locale, string>> = {
  self: { en: "I do not moderate myself or my own messages.", "zh-CN": "我不能处理我自己或我的消息。" },
  admin: { en: "Admins and their messages cannot be moderated.", "zh-CN": "不能处理管理员或管理员的消息。" },
  unknown: {
    en: "The platform does not say who has which rights, so nothing was done. Try again shortly.",
    "zh-CN": "暂时查不到相关权限，因此没有执行。请稍后再试。",
  },
  unsupported: { en: "I cannot do that on this platform.", "zh-CN": "我在这个平台上做不到。" },
  channel: {
    en: "That was sent in a channel's name. A channel cannot be muted, and can be banned only with no time limit.",
    "zh-CN": "这条消息以频道身份发送。频道不能被禁言，只能无限期封禁。",
  },
  removalOnly: {
    en: "In a basic group nobody can be muted or banned for a time: that takes a supergroup. A ban with no time removes them.",
    "zh-CN": "普通群不支持禁言或限时封禁，需要先升级为超级群。不限时的封禁会把对方移出群。",
  },
  bot_delete: lacking("delete"),
  bot_restrict: lacking("restrict"),
};

export const words = defineTexts({
  en: {
    measures: {
      delete: (who: string) => `Delete a message from ${who}`,
      mute: (who: string, span: string) => `Mute ${who} ${span}`,
      unmute: (who: string) => `Unmute ${who}`,
      ban: (who: string, span: string) => `Ban ${who} ${span}`,
    } satisfies Record<Action, unknown>,
    remove: (who: string) => `Remove ${who}, who can join again`,
    span: (length?: string) => (length ? `for ${length}` : "with no time limit"),
    proposal: (measure: string, right: Needed) =>
      `${measure}?\nAn admin with the right to ${RIGHTS.en[right]} can confirm within ${PROPOSAL_MINUTES} minutes.`,
    banTakesMessages: "A ban may remove their messages too.",
    suspect: (who: string) =>
      `Admins: this message from a newcomer, ${who}, looks like spam. Nothing has been done.\n` +
      `Ban has no time limit, and also deletes the message if you may. The buttons work for ${SUSPECT_HOURS} hours.`,
    raid: "There are many suspects, so I report no more for a few minutes. Please look through the chat.",
    buttons: { confirm: "Confirm", cancel: "Cancel", delete: "Delete", ban: "Ban", fine: "Fine" },
    stale: "This has been decided or has expired. Nothing more was done.",
    needs: (right: Needed) => `That takes an admin with the right to ${RIGHTS.en[right]}.`,
    done: (measure: string) => `✅ Done: ${measure}`,
    queued: (measure: string) => `⏳ In line: ${measure}`,
    failed: (measure: string, cause: string) => `⚠️ Not done: ${measure}\n${cause}`,
    cancelled: "Cancelled. Nothing was done.",
    cleared: (who: string) => `Not spam: ${who}`,
    by: (who: string) => `Decided by ${who}`,
  },
  "zh-CN": {
    measures: {
      delete: (who) => `删除 ${who} 的一条消息`,
      mute: (who, span) => `禁言 ${who}，${span}`,
      unmute: (who) => `解除 ${who} 的禁言`,
      ban: (who, span) => `封禁 ${who}，${span}`,
    },
    remove: (who) => `将 ${who} 移出群，对方仍可再次加入`,
    span: (length) => (length ? `时长 ${length}` : "不限时"),
    proposal: (measure, right) =>
      `${measure}？\n有${RIGHTS["zh-CN"][right]}权限的管理员可在 ${PROPOSAL_MINUTES} 分钟内确认。`,
    banTakesMessages: "封禁可能同时清除对方的消息。",
    suspect: (who) =>
      `请管理员留意：新成员 ${who} 的这条消息疑似广告，尚未处理。\n` +
      `封禁不限时；如果你有权限，还会删除这条消息。按钮 ${SUSPECT_HOURS} 小时内有效。`,
    raid: "可疑消息过多，接下来几分钟我不再逐条报告，请管理员查看群消息。",
    buttons: { confirm: "确认", cancel: "取消", delete: "删除", ban: "封禁", fine: "没问题" },
    stale: "此事已处理或已过期，没有再执行任何操作。",
    needs: (right) => `需要有${RIGHTS["zh-CN"][right]}权限的管理员来操作。`,
    done: (measure) => `✅ 已执行：${measure}`,
    queued: (measure) => `⏳ 排队中：${measure}`,
    failed: (measure, cause) => `⚠️ 未能执行：${measure}\n${cause}`,
    cancelled: "已取消，没有执行任何操作。",
    cleared: (who) => `不是广告：${who}`,
    by: (who) => `操作人：${who}`,
  },
});

/** A name cannot add a line, or turn the rest of one around. */
const tamed = (name: string): string => clip(oneLine(name.replace(/\p{Bidi_Control}/gu, "")), NAME_CHARS);

export const inLog = ({ id, name }: Sender): string => `${clip(tamed(name), 40)} (id ${id})`;

export const inMarkdown = ({ id, name }: Sender): string => `${asMarkdownCode(tamed(name))} (id ${id})`;

function lengthOf(minutes: number, locale: Locale): string {
  const [unit, size] = UNITS.find(([, size]) => minutes % size === 0) ?? UNITS[2];
  return new Intl.NumberFormat(locale, { style: "unit", unit, unitDisplay: "long" }).format(minutes / size);
}

export function inWords(
  { action, minutes }: Measure,
  { target, bot }: Standing,
  locale: Locale,
  named: (who: Sender) => string = inMarkdown,
): string {
  const say = words[locale];
  if (action === "ban" && bot?.removalOnly) return say.remove(named(target));
  return say.measures[action](named(target), say.span(minutes ? lengthOf(minutes, locale) : undefined));
}
