import { type CapsAdmin, readCap } from "../admin/caps.ts";
import type { ConfigAdmin } from "../admin/config.ts";
import type { StatusView, UsageAdmin } from "../admin/usage.ts";
import type { Command, CommandScope } from "../api/contract.ts";
import { setting } from "../api/setting.ts";
import { chatLabel } from "../chats/texts.ts";
import { defineTexts } from "../lib/text/locale.ts";
import { onRefusal } from "./refusals.ts";
import { figure, usageLine } from "./usage.ts";

const words = defineTexts({
  en: {
    status: (hours: string, { groups, waiting, unsent }: StatusView) =>
      `Running for ${hours} h. Groups: ${groups}.\nWaiting: ${waiting} updates in, ${unsent} messages out.\n\nToday, on your keys`,
    guests: "Guests",
    capsOf: (chat: string) => `Daily caps of ${chat} on your keys (0: none)`,
    capsUsage: "To change one: /caps [group id] NAME NUMBER, or “default” for the number.",
    reloaded: (keys: string) => (keys ? `Reloaded. Changed: ${keys}` : "Reloaded. No live setting has changed."),
    needRestart: (keys: string) => `Changed, but needs a restart: ${keys}`,
    notReloaded: (cause: string) => `Not reloaded, so nothing has changed.\n${cause}`,
  },
  "zh-CN": {
    status: (hours, { groups, waiting, unsent }) =>
      `已运行 ${hours} 小时，服务 ${groups} 个群。\n排队中：${waiting} 条待处理，${unsent} 条待发送。\n\n今天使用你的密钥`,
    guests: "访客",
    capsOf: (chat) => `${chat} 使用你的密钥的每日上限（0 为不限）`,
    capsUsage: "修改方法：/caps [群组 ID] 名称 数量；数量写 default 可恢复默认。",
    reloaded: (keys) => (keys ? `已重新加载。已生效：${keys}` : "已重新加载，没有可立即生效的改动。"),
    needRestart: (keys) => `需要重启才能生效：${keys}`,
    notReloaded: (cause) => `未能重新加载，配置保持不变。\n${cause}`,
  },
});

async function status(usage: UsageAdmin, { chat, speaker }: CommandScope): Promise<string> {
  const say = words[chat.locale];
  const view = await usage.status(speaker);
  // One group must not learn the names of others.
  const ranking = (chat.oneToOne ? view.busiest : []).map(
    ({ chat: busy, tokens }) => `${figure(tokens)} · ${busy ? chatLabel(busy) : say.guests}`,
  );
  const totals = view.lines.map((line) => usageLine(line, chat.locale));
  return [say.status((process.uptime() / 3600).toFixed(1), view), ...totals, "", ...ranking].join("\n").trim();
}

async function caps(admin: CapsAdmin, { args, chat, speaker }: CommandScope): Promise<string> {
  const say = words[chat.locale];
  const given = args.split(/\s+/).filter(Boolean);
  const target = (setting.id().safeParse(given[0]).success && given.shift()) || chat.id;
  const [item, amount = "", ...extra] = given.map((word) => word.toLowerCase());
  if (item) {
    const cap = readCap(amount);
    if (extra.length || (cap === undefined && amount !== "default")) return say.capsUsage;
    await admin.setOperatorCap(speaker, target, { item, cap });
  }
  const view = await admin.operatorCaps(speaker, target);
  const named = chat.oneToOne ? chatLabel(view.chat) : view.chat.id;
  return [say.capsOf(named), ...view.caps.map((line) => `${line.item}: ${figure(line.cap)}`), "", say.capsUsage].join(
    "\n",
  );
}

function reload(config: ConfigAdmin, { chat, speaker }: CommandScope): Promise<string> {
  const say = words[chat.locale];
  return config.reload(speaker).then(
    ({ changed, needRestart }) =>
      [say.reloaded(changed.join(", ")), ...(needRestart.length ? [say.needRestart(needRestart.join(", "))] : [])].join(
        "\n",
      ),
    onRefusal(["invalid"], ({ message }) => say.notReloaded(message)),
  );
}

export function operatorCommands(admin: { usage: UsageAdmin; caps: CapsAdmin; config: ConfigAdmin }): Command[] {
  const { usage, config } = admin;
  const commands: Command[] = [
    {
      name: "status",
      description: { en: "The whole bot at a glance", "zh-CN": "查看机器人总览" },
      urgent: true,
      run: (scope) => status(usage, scope),
    },
    {
      name: "caps",
      passesSlowTurns: true,
      description: { en: "Show or override a group's daily caps", "zh-CN": "查看或修改某个群的每日上限" },
      run: (scope) =>
        caps(admin.caps, scope).catch(onRefusal(["not_found", "invalid"], () => words[scope.chat.locale].capsUsage)),
    },
    {
      name: "reload",
      description: { en: "Read the config again", "zh-CN": "重新加载配置" },
      urgent: true,
      run: (scope) => reload(config, scope),
    },
  ];
  return commands.map((command) => ({ ...command, access: "operator", anywhere: true }));
}
