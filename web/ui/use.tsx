// What a group's usage page and the operator's overview both show.
import type { JSX } from "preact";
import { count, money, percent, price, roughly, shortDay } from "../lib/format.ts";
import { texts } from "../lib/locale.ts";
import { useRoute, withQuery } from "../lib/route.ts";
import type { Of } from "../lib/types.ts";
import { common } from "../lib/words.ts";
import { Chart } from "./chart.tsx";
import { Card, Meter, Stats, Tabs } from "./layout.tsx";
import { Empty } from "./states.tsx";

type Series = Pick<Of<"usage">, "days" | "total" | "tools" | "today">;

const SPANS = [7, 30, 90];
const TOOLS_SHOWN = 8;
const NEARLY_SPENT = 0.8;

const say = texts({
  en: {
    span: "Span",
    days: (days: number) => `${days} days`,
    failed: "Failed",
    failures: (failed: string) => `${failed} failed`,
    answered: "Done",
    cached: "From the cache",
    fresh: "Not cached",
    cacheRate: "Cache rate",
    cacheNote: "of all tokens",
    today: (tokens: string) => `${tokens} today`,
    noPrice: "No price is known",
    somePrice: "Some use had no known price",
    byDay: (what: string) => `${what} by day`,
    cap: "Daily cap",
    caps: "Today, against the caps",
    noCap: "no cap",
    ownKey: "own key",
    tools: "Tool calls",
    noTools: "No tool has been called in this time.",
    noUse: "Nothing has been used in this time.",
  },
  "zh-CN": {
    span: "时间范围",
    days: (days) => `${days} 天`,
    failed: "失败",
    failures: (failed) => `${failed} 次失败`,
    answered: "完成",
    cached: "命中缓存",
    fresh: "未缓存",
    cacheRate: "缓存命中率",
    cacheNote: "命中缓存的 Token 占比",
    today: (tokens) => `今天 ${tokens}`,
    noPrice: "价格未知",
    somePrice: "部分用量价格未知",
    byDay: (what) => `每日${/^\w/.test(what) ? " " : ""}${what}`,
    cap: "每日上限",
    caps: "今日用量与上限",
    noCap: "不限",
    ownKey: "自有密钥",
    tools: "工具调用",
    noTools: "这段时间没有调用过工具。",
    noUse: "这段时间没有用量。",
  },
});

export function useDays(): number {
  const days = Number(useRoute().query.get("days"));
  return SPANS.includes(days) ? days : 30;
}

export function SpanTabs(): JSX.Element {
  const current = useDays();
  return (
    <Tabs
      label={say.span}
      items={SPANS.map((days) => ({ href: withQuery({ days }), title: say.days(days), isCurrent: days === current }))}
    />
  );
}

export function Totals({ days, total }: Series): JSX.Element {
  const sum = (field: "turns" | "failed" | "cached"): number => days.reduce((all, day) => all + day[field], 0);
  const priceNote = total.money.length
    ? total.money[0]?.partial
      ? say.somePrice
      : say.today(money(days.at(-1)?.money ?? []))
    : say.noPrice;
  return (
    <Stats
      items={[
        { label: common.turns, value: count(sum("turns")), note: say.failures(count(sum("failed"))) },
        { label: common.tokens, value: roughly(total.tokens), note: say.today(roughly(days.at(-1)?.tokens ?? 0)) },
        { label: common.cost, value: money(total.money), note: priceNote },
        { label: say.cacheRate, value: percent(sum("cached"), total.tokens), note: say.cacheNote },
      ]}
    />
  );
}

export function Charts({ days, total, today }: Series): JSX.Element {
  if (!days.some(({ tokens, turns }) => tokens || turns))
    return (
      <Card>
        <Empty>{say.noUse}</Empty>
      </Card>
    );
  const labels = days.map(({ day }) => shortDay(day));
  const cap = today.findLast(({ item }) => item === "tokens")?.cap ?? 0;
  const bar = (name: string, color: string, value: (day: Series["days"][number]) => number) => ({
    name,
    color,
    values: days.map(value),
  });
  return (
    <>
      <Card title={say.byDay(common.tokens)}>
        <Chart
          summary={`${say.byDay(common.tokens)}: ${count(total.tokens)}`}
          labels={labels}
          bars={[
            bar(say.fresh, "chart", (day) => day.tokens - day.cached),
            bar(say.cached, "chart-soft", (day) => day.cached),
          ]}
          limit={{ name: say.cap, value: cap }}
          format={roughly}
        />
      </Card>
      <div class="columns">
        <Card title={say.byDay(common.turns)}>
          <Chart
            summary={say.byDay(common.turns)}
            labels={labels}
            bars={[
              bar(say.answered, "chart", (day) => day.turns - day.failed),
              bar(say.failed, "bad", (day) => day.failed),
            ]}
            format={roughly}
          />
        </Card>
        {total.money.map(({ currency, amount }) => (
          <Card key={currency} title={say.byDay(common.cost)}>
            <Chart
              summary={`${say.byDay(common.cost)}: ${price(amount, currency)}`}
              labels={labels}
              bars={[
                bar(
                  common.cost,
                  "chart-money",
                  (day) => day.money.find((sum) => sum.currency === currency)?.amount ?? 0,
                ),
              ]}
              format={(value) => price(value, currency)}
            />
          </Card>
        ))}
      </div>
    </>
  );
}

export function Caps({ today }: Series): JSX.Element {
  return (
    <Card title={say.caps}>
      <ul class="stack">
        {today.map(({ item, label, ownKey, used, cap, unit }) => (
          <Meter
            key={`${item} ${ownKey}`}
            label={ownKey ? `${label} · ${say.ownKey}` : label}
            figure={`${count(used)}${unit === "seconds" ? " s" : ""} / ${cap ? count(cap) : say.noCap}`}
            share={cap && used / cap}
            tone={cap && used >= cap ? "bad" : cap && used >= cap * NEARLY_SPENT ? "warn" : "info"}
          />
        ))}
      </ul>
      {!today.length && <Empty>{say.noUse}</Empty>}
    </Card>
  );
}

export function ToolCalls({ tools }: Series): JSX.Element {
  return (
    <Card title={say.tools}>
      <ul class="stack">
        {tools.slice(0, TOOLS_SHOWN).map(({ name, calls }) => (
          <Meter key={name} label={<code>{name}</code>} figure={count(calls)} share={calls / (tools[0]?.calls ?? 1)} />
        ))}
      </ul>
      {!tools.length && <Empty>{say.noTools}</Empty>}
    </Card>
  );
}
