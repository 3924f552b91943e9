import { cappedIn, figure, isOperators, sumOf, usageReport } from "../admin/report.ts";
import type { Command, CommandScope } from "../api/contract.ts";
import { setting } from "../api/setting.ts";
import { isAllowed } from "../chats/access.ts";
import { stopAsking } from "../chats/asking.ts";
import { Budget, budgetDay, capKey, readCap } from "../chats/budget.ts";
import type { Parts } from "../chats/parts.ts";
import { Place } from "../chats/place.ts";
import { chatLabel, texts } from "../chats/texts.ts";
import { erase } from "../host/chat.ts";
import { defineTexts, inEachLocale, labelIn } from "../lib/text/locale.ts";
import { ALL } from "../store/usage.ts";

const BUSIEST_SHOWN = 5;

const words = defineTexts({
  en: {
    cancelled: "Cancelled.",
    nothingToCancel: "Nothing is waiting for an answer.",
    forgotten:
      "I have erased your messages in this chat, my answers to you, your memories and your tasks. /muteme stops me keeping new messages.",
    status: (hours: string, groups: number, waiting: number, unsent: number) =>
      `Running for ${hours} h. Groups: ${groups}.\nWaiting: ${waiting} updates in, ${unsent} messages out.\n\nToday, on your keys`,
    guests: "Guests",
    capsOf: (chat: string) => `Daily caps of ${chat} on your keys (0: none)`,
    capsUsage: "To change one: /caps [group id] NAME NUMBER, or “default” for the number.",
    capChanged: (what: string, cap: string) => `Set the daily cap on the operator's key to ${cap}: ${what}`,
  },
  "zh-CN": {
    cancelled: "已取消。",
    nothingToCancel: "现在没有等待输入的内容。",
    forgotten: "已删除你在这里的消息、我对你的回答、你的记忆和任务。发送 /muteme 可让我不再保存新消息。",
    status: (hours, groups, waiting, unsent) =>
      `已运行 ${hours} 小时，服务 ${groups} 个群。\n排队中：${waiting} 条待处理，${unsent} 条待发送。\n\n今天使用你的密钥`,
    guests: "访客",
    capsOf: (chat) => `${chat} 使用你的密钥的每日上限（0 为不限）`,
    capsUsage: "修改方法：/caps [群组 ID] 名称 数量；数量写 default 可恢复默认。",
    capChanged: (what, cap) => `将运营者密钥的每日上限设为 ${cap}：${what}`,
  },
});

async function status(place: Place): Promise<string> {
  const { store, config } = place.runtime;
  const say = words[place.locale];
  const day = budgetDay(config.TIMEZONE);
  const chats = await store.chats.all();
  const groups = chats.filter((chat) => chat.kind === "group" && !chat.gone && isAllowed(chat, config));
  const tallies = await store.usage.since(day, ALL);
  const totals = cappedIn(place)
    .filter(isOperators)
    .map(({ name, label }) => {
      const cap = name === "tokens" && config.TOTAL_DAILY_TOKENS ? ` / ${figure(config.TOTAL_DAILY_TOKENS)}` : "";
      return `${labelIn(label, place.locale)}: ${figure(sumOf(tallies, { item: name, ownKey: false }))}${cap}`;
    });
  // One group must not learn the names of others.
  const busiest = place.isOneToOne ? await store.usage.busiest(day, BUSIEST_SHOWN) : [];
  const ranking = busiest.map(({ chatId, amount }) => {
    const chat = chats.find(({ id }) => id === chatId);
    return `${figure(amount)} · ${chat && chat.kind !== "guest" ? chatLabel(chat) : say.guests}`;
  });
  const hours = (process.uptime() / 3600).toFixed(1);
  const heading = say.status(hours, groups.length, await store.inbox.depth(), await store.outbox.depth());
  return [heading, ...totals, "", ...ranking].join("\n").trim();
}

async function caps(here: Place, { args, speaker }: CommandScope): Promise<string> {
  const { runtime } = here;
  const say = words[here.locale];
  const given = args.toLowerCase().split(/\s+/).filter(Boolean);
  const address = setting.id().safeParse(given[0]).data;
  const [name, amount = "", ...extra] = given.slice(address === undefined ? 0 : 1);
  let place = address === undefined ? here : new Place(runtime, await runtime.store.chats.at(address), 0);
  if (name) {
    const item = cappedIn(place).find((candidate) => candidate.name === name);
    const cap = readCap(amount);
    if (!item || extra.length || (cap === undefined && amount !== "default")) return say.capsUsage;
    await runtime.store.chats.changeEntry(place.chatId, "caps", capKey(name, false), cap);
    const what = inEachLocale((locale) => words[locale].capChanged(labelIn(item.label, locale), amount));
    await runtime.store.audit.add(place.chatId, speaker, what);
    place = await place.afresh();
  }
  const lines = cappedIn(place)
    .filter(isOperators)
    .map((item) => `${item.name}: ${figure(new Budget(place, item, false).caps.chat)}`);
  const named = here.isOneToOne ? chatLabel(place.record) : String(place.record.address);
  return [say.capsOf(named), ...lines, "", say.capsUsage].join("\n");
}

async function forget(place: Place, { speaker }: CommandScope): Promise<string> {
  if (speaker.kind === "anonymous_admin") return texts[place.locale].sharedIdentity;
  await erase(place, { memberId: speaker.id });
  return words[place.locale].forgotten;
}

async function cancel(place: Place, { speaker }: CommandScope): Promise<string | undefined> {
  if (!place.isOneToOne && !(place.allowed && (await speaker.isAdmin()))) return undefined;
  return words[place.locale][(await stopAsking(place)) ? "cancelled" : "nothingToCancel"];
}

export function groupCommands(runtime: Parts): Command[] {
  const inPlace =
    (run: (place: Place, scope: CommandScope) => ReturnType<Command["run"]>): Command["run"] =>
    async (scope) =>
      run(await Place.behind(runtime, scope), scope);
  return [
    {
      name: "usage",
      description: { en: "What this chat has used", "zh-CN": "查看本群用量" },
      run: inPlace(async (place, { speaker }) => ({ text: await usageReport(place, speaker.id), markdown: true })),
    },
    {
      name: "forgetme",
      description: { en: "Erase my messages and memories here", "zh-CN": "删除我在这里的消息和记忆" },
      anywhere: true,
      run: inPlace(forget),
    },
    {
      name: "cancel",
      description: { en: "Stop entering a setting or key", "zh-CN": "取消正在进行的输入" },
      anywhere: true,
      run: inPlace(cancel),
    },
    {
      name: "status",
      description: { en: "The whole bot at a glance", "zh-CN": "查看机器人总览" },
      access: "operator",
      anywhere: true,
      urgent: true,
      run: inPlace(status),
    },
    {
      name: "caps",
      description: { en: "Show or override a group's daily caps", "zh-CN": "查看或修改某个群的每日上限" },
      access: "operator",
      anywhere: true,
      run: inPlace(caps),
    },
  ];
}
