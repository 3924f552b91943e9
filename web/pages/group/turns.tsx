import type { JSX } from "preact";
import { useApi } from "../../lib/api.ts";
import { count, duration, moment, NOTHING, price } from "../../lib/format.ts";
import { texts } from "../../lib/locale.ts";
import type { Items, Of } from "../../lib/types.ts";
import { common } from "../../lib/words.ts";
import { Badge, Card, Page, type Tone } from "../../ui/layout.tsx";
import { Empty, Loaded, Pager, useOffset } from "../../ui/states.tsx";
import type { GroupProps } from "./props.ts";

const TONES: Record<Of<"turn">["outcome"], Tone> = {
  answered: "good",
  silent: "plain",
  stopped: "warn",
  failed: "bad",
};

const say = texts({
  en: {
    about: "Each time that the bot thought about something in the last 7 days, as /why knows it.",
    none: "There has been no turn in the last 7 days.",
    outcomes: { answered: "Answered", silent: "Silent", stopped: "Stopped", failed: "Failed" },
    reason: "Reason",
    rounds: "Rounds",
    tools: "Tool calls",
    time: "Time",
    notes: "Recall and notes",
    tokens: (input: string, cached: string, output: string) => `${input} in, of which ${cached} cached; ${output} out`,
  },
  "zh-CN": {
    about: "近 7 天里机器人的每一次应答，内容与 /why 相同。",
    none: "近 7 天没有对话。",
    outcomes: { answered: "已回答", silent: "未发言", stopped: "已停止", failed: "失败" },
    reason: "触发原因",
    rounds: "轮数",
    tools: "工具调用",
    time: "用时",
    notes: "回忆与备注",
    tokens: (input, cached, output) => `输入 ${input}，其中缓存 ${cached}；输出 ${output}`,
  },
});

export const title: string = common.turns;

function Turn({ at, trigger, reason, outcome, rounds, tools, usage, currency, ms, notes }: Of<"turn">): JSX.Element {
  const cost = currency && price(usage.cost ?? 0, currency);
  const facts: [string, JSX.Element | string][] = [
    [say.reason, reason],
    [say.rounds, count(rounds)],
    [say.tools, tools.length ? <code>{tools.join(", ")}</code> : NOTHING],
    [common.tokens, say.tokens(count(usage.input), count(usage.cached), count(usage.output))],
    [common.cost, cost || NOTHING],
    [say.time, duration(ms / 1000)],
    [say.notes, notes.length ? <pre>{notes.join("\n")}</pre> : NOTHING],
  ];
  return (
    <details class="turn">
      <summary>
        <span class="turn-text">
          <span class="cut">{trigger?.text || reason}</span>
          <span class="muted small cut">
            {[moment(at), trigger?.by, duration(ms / 1000), cost].filter(Boolean).join(" · ")}
          </span>
        </span>
        <Badge tone={TONES[outcome]}>{say.outcomes[outcome]}</Badge>
      </summary>
      {trigger && <blockquote class="prose">{trigger.text}</blockquote>}
      <dl class="facts">
        {facts.map(([name, value]) => (
          <div class="fact" key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </details>
  );
}

export function View({ base }: GroupProps): JSX.Element {
  const offset = useOffset();
  return (
    <Page title={title} about={say.about}>
      <Loaded from={useApi<Items<Of<"turn">>>(`${base}/turns`, { offset })}>
        {({ items, next }) => (
          <>
            <Card flush>
              {items.length ? items.map((turn) => <Turn key={turn.id} {...turn} />) : <Empty>{say.none}</Empty>}
            </Card>
            <Pager offset={offset} next={next} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
