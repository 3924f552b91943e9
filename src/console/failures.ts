// Every refusal has a status, a reason for programs, and words that say what to change.

import { Refusal, type RefusalReason } from "../admin/gate.ts";
import { CODE_MINUTES } from "../admin/sessions.ts";
import { defineTexts, type Locale } from "../lib/text/locale.ts";

const STATUSES = {
  invalid: 400,
  signed_out: 401,
  bad_code: 401,
  bad_token: 401,
  not_admin: 403,
  not_operator: 403,
  shared_identity: 403,
  other_origin: 403,
  not_found: 404,
  too_large: 413,
  not_json: 415,
  check_failed: 422,
  too_often: 429,
  busy: 429,
  failed: 500,
  rights_unknown: 503,
} as const satisfies Record<RefusalReason, number> & Record<string, number>;

export type Reason = keyof typeof STATUSES;

export class Failure extends Error {
  constructor(
    readonly reason: Reason,
    detail = "",
  ) {
    super(detail);
  }
}

const words = defineTexts({
  en: {
    signed_out: () =>
      "You are not signed in. Send /console in your group, or run `skald console` on the bot's machine.",
    bad_code: () => `This link has been used, or is over ${CODE_MINUTES} minutes old. Ask for a new one.`,
    bad_token: () => "That is not the WEB_PANEL_ACCESS_TOKEN. Where none is set, no token passes.",
    not_admin: () => "This is only for that group's admins, while the group may use the bot.",
    not_operator: () => "This is only for the bot's operators.",
    shared_identity: () => "This is not for an anonymous admin.",
    other_origin: (origin: string) =>
      `This session was opened at ${origin || "no address"}, and only that page may change anything. Open a new link at this address.`,
    not_found: () => "That is not there, or no longer.",
    too_large: (limit: string) => `That is over the limit of ${limit}.`,
    not_json: () => "Send JSON, with the content type application/json.",
    too_often: () => "There have been too many wrong attempts. Wait a minute.",
    busy: () => "Too many uploads are under way. Try again when one has ended.",
    failed: () => "Something went wrong. The bot's log has the cause.",
    rights_unknown: () => "The chat platform did not say who the admins are. Try again in a moment.",
  },
  "zh-CN": {
    signed_out: () => "你还没有登录。请在群里发送 /console，或在机器人所在的机器上运行 `skald console`。",
    bad_code: () => `这个链接已经用过，或已超过 ${CODE_MINUTES} 分钟。请重新获取。`,
    bad_token: () => "这不是 WEB_PANEL_ACCESS_TOKEN。未设置时，任何令牌都无效。",
    not_admin: () => "只有该群的管理员可以操作，且该群须获准使用机器人。",
    not_operator: () => "只有运营者可以操作。",
    shared_identity: () => "匿名管理员不能进行此操作。",
    other_origin: (origin) =>
      `这个会话是在 ${origin || "未知地址"} 打开的，只有那个页面可以修改设置。请在当前地址打开一个新链接。`,
    not_found: () => "没有找到，可能已被删除。",
    too_large: (limit) => `超过了 ${limit} 的上限。`,
    not_json: () => "请发送 JSON，内容类型为 application/json。",
    too_often: () => "错误尝试太多，请等一分钟。",
    busy: () => "正在进行的上传太多，请稍后再试。",
    failed: () => "出错了，原因见机器人的日志。",
    rights_unknown: () => "聊天平台没有返回管理员信息，请稍后再试。",
  },
});

export function tooLarge(bytes: number): Failure {
  return new Failure(
    "too_large",
    bytes >= 2 ** 20 ? `${Math.round(bytes / 2 ** 20)} MB` : `${Math.round(bytes / 2 ** 10)} KB`,
  );
}

export function worded(
  error: unknown,
  locale: Locale,
): { status: (typeof STATUSES)[Reason]; reason: Reason; error: string } {
  const { reason, message } = error instanceof Failure || error instanceof Refusal ? error : new Failure("failed");
  return {
    status: STATUSES[reason],
    reason,
    error: reason === "invalid" || reason === "check_failed" ? message : words[locale][reason](message),
  };
}
