import { Download } from "lucide-preact";
import type { JSX } from "preact";
import { apiUrl, useApi } from "../../lib/api.ts";
import { money, roughly } from "../../lib/format.ts";
import { texts } from "../../lib/locale.ts";
import type { Of } from "../../lib/types.ts";
import { common } from "../../lib/words.ts";
import { Card, Meter, Page } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { Caps, Charts, SpanTabs, ToolCalls, Totals, useDays } from "../../ui/use.tsx";
import type { GroupProps } from "./props.ts";

const say = texts({
  en: {
    title: "Usage",
    about: (zone: string) => `A day ends at midnight in ${zone}.`,
    members: "By member",
    nobody: "Nobody has asked anything in this time.",
  },
  "zh-CN": {
    title: "用量",
    about: (zone) => `每天以 ${zone} 的午夜为界。`,
    members: "各成员用量",
    nobody: "这段时间没有人提问。",
  },
});

export const { title } = say;

export function View({ base }: GroupProps): JSX.Element {
  const days = useDays();
  const usage = useApi<Of<"usage">>(`${base}/usage`, { days });
  const exporting = (by: string): JSX.Element => (
    <a class="button" href={apiUrl(`${base}/usage.csv`, { days, by })} download>
      <Download size={16} /> {common.exportCsv}
    </a>
  );
  return (
    <Page
      title={title}
      about={usage.data && say.about(usage.data.timezone)}
      actions={
        <>
          <SpanTabs />
          {exporting("day")}
        </>
      }
    >
      <Loaded from={usage}>
        {(data) => (
          <>
            <Totals {...data} />
            <Charts {...data} />
            <div class="columns">
              <Card title={say.members} actions={data.members.length > 0 && exporting("member")}>
                <ul class="stack">
                  {data.members.map(({ id, name, tokens, money: spent }) => (
                    <Meter
                      key={id}
                      label={name || id}
                      figure={`${roughly(tokens)}${spent.length ? ` · ${money(spent)}` : ""}`}
                      share={tokens / (data.members[0]?.tokens || 1)}
                    />
                  ))}
                </ul>
                {!data.members.length && <Empty>{say.nobody}</Empty>}
              </Card>
              <div class="stack">
                <Caps {...data} />
                <ToolCalls {...data} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
