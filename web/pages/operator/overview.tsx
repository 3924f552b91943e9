import type { JSX } from "preact";
import { useApi } from "../../lib/api.ts";
import { count, duration, moment, roughly } from "../../lib/format.ts";
import { texts } from "../../lib/locale.ts";
import type { Of } from "../../lib/types.ts";
import { common } from "../../lib/words.ts";
import { Findings } from "../../ui/findings.tsx";
import { Card, Meter, Notice, Page } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { Caps, Charts, SpanTabs, ToolCalls, Totals, useDays } from "../../ui/use.tsx";
import { LogLines } from "./log.tsx";
import { platformName } from "./platform.tsx";

type Overview = Of<"overview">;

const REFRESH_EVERY = 10_000;

const say = texts({
  en: {
    title: "Overview",
    about: (time: string, groups: string) =>
      `Running for ${time}. Groups that may use it: ${groups}. Tokens and cost are those on your keys.`,
    noModel: "The bot has no model yet, so it cannot answer.",
    setUp: "Set it up",
    waiting: (groups: number) =>
      groups === 1 ? "One group is waiting to be let in." : `${groups} groups are waiting to be let in.`,
    decide: "Decide",
    health: "Health",
    webChat: "The console's chat",
    receiving: "Messages arrive.",
    notReceiving: "No messages arrive. The log has the cause.",
    unset: "It is not set up.",
    unused: "It has not been called since the start.",
    unknown: "Idle",
    lastCall: (time: string) => `Last call: ${time}`,
    queues: "Queues",
    depths: (waiting: string, unsent: string) => `${waiting} to handle, ${unsent} to send`,
    busiest: "Busiest groups today",
    quiet: "No group has used anything today.",
    failures: "Latest warnings and errors",
    noFailures: "There have been none since the start.",
    log: "Open the log",
  },
  "zh-CN": {
    title: "总览",
    about: (time, groups) => `已运行 ${time}，服务 ${groups} 个群。Token 和费用只统计你的密钥。`,
    noModel: "机器人还没有模型，暂时无法回答。",
    setUp: "去设置",
    waiting: (groups) => `有 ${groups} 个群正在等待批准。`,
    decide: "去处理",
    health: "运行状况",
    webChat: "控制台聊天",
    receiving: "可以收到消息。",
    notReceiving: "收不到消息，原因见日志。",
    unset: "尚未配置。",
    unused: "启动以来还没有调用过。",
    unknown: "空闲",
    lastCall: (time) => `最近一次调用：${time}`,
    queues: "队列",
    depths: (waiting, unsent) => `${waiting} 条待处理，${unsent} 条待发送`,
    busiest: "今天用量最多的群",
    quiet: "今天还没有群产生用量。",
    failures: "最近的警告和错误",
    noFailures: "启动以来没有出现过。",
    log: "查看日志",
  },
});

export const { title } = say;

/** More than this in a queue is more than a busy moment. */
const LONG_QUEUE = 100;

function healthOf({
  channels,
  services,
  findings,
  waiting,
  unsent,
}: Overview): Parameters<typeof Findings>[0]["items"] {
  return [
    ...channels.map(({ name, bot, ok }) => ({
      name: name.includes(".") ? say.webChat : `${platformName(name)}${bot && ` · @${bot}`}`,
      status: ok ? ("ok" as const) : ("fail" as const),
      detail: ok ? say.receiving : say.notReceiving,
    })),
    ...services
      .filter(({ name, isSet }) => isSet || name === "model")
      .map(({ label: name, isSet, last }) =>
        last
          ? {
              name,
              status: last.failure ? ("fail" as const) : ("ok" as const),
              detail: [say.lastCall(moment(last.at)), last.failure].filter(Boolean).join("\n"),
            }
          : {
              name,
              status: "skip" as const,
              mark: isSet ? say.unknown : undefined,
              detail: isSet ? say.unused : say.unset,
            },
      ),
    ...findings,
    {
      name: say.queues,
      status: waiting + unsent > LONG_QUEUE ? "warn" : "ok",
      detail: say.depths(count(waiting), count(unsent)),
    },
  ];
}

function Busiest({ busiest }: Overview): JSX.Element {
  return (
    <Card title={say.busiest}>
      <ul class="stack">
        {busiest.map(({ id, title: name, tokens }) => (
          <Meter
            key={id}
            label={<a href={`#/groups/${id}`}>{name || common.untitled}</a>}
            figure={roughly(tokens)}
            share={tokens / (busiest[0]?.tokens ?? 1)}
          />
        ))}
      </ul>
      {!busiest.length && <Empty>{say.quiet}</Empty>}
    </Card>
  );
}

export function View(): JSX.Element {
  const overview = useApi<Of<"overview">>("/overview", { days: useDays() }, { refreshInterval: REFRESH_EVERY });
  const { allowed = 0, own_key = 0, waiting = 0 } = overview.data?.groups ?? {};
  return (
    <Page
      title={title}
      about={overview.data && say.about(duration(overview.data.uptimeSeconds), count(allowed + own_key))}
      actions={<SpanTabs />}
    >
      <Loaded from={overview}>
        {(data) => (
          <>
            {data.services.some(({ name, isSet }) => name === "model" && !isSet) && (
              <Notice tone="warn">
                {say.noModel}{" "}
                <a class="button primary" href="#/setup">
                  {say.setUp}
                </a>
              </Notice>
            )}
            {waiting > 0 && (
              <Notice>
                {say.waiting(waiting)}{" "}
                <a class="button" href="#/groups?state=waiting">
                  {say.decide}
                </a>
              </Notice>
            )}
            <Totals {...data} />
            <div class="columns">
              <Card title={say.health} flush>
                <Findings items={healthOf(data)} />
              </Card>
              <div class="stack">
                <Busiest {...data} />
                <Caps {...data} />
              </div>
            </div>
            <Charts {...data} />
            <div class="columns">
              <ToolCalls {...data} />
              <Card title={say.failures} actions={<a href="#/log?level=warn">{say.log}</a>} flush>
                {data.failures.length ? <LogLines lines={data.failures} /> : <Empty>{say.noFailures}</Empty>}
              </Card>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
