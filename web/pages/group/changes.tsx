import { Download } from "lucide-preact";
import type { JSX } from "preact";
import { apiUrl, useApi } from "../../lib/api.ts";
import { moment } from "../../lib/format.ts";
import { locale, texts } from "../../lib/locale.ts";
import type { Items, Of } from "../../lib/types.ts";
import { common } from "../../lib/words.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { Empty, Loaded, Pager, useOffset } from "../../ui/states.tsx";
import type { GroupProps } from "./props.ts";

const say = texts({
  en: {
    title: "Change log",
    about: "Who changed what, here or in the chat, for 400 days.",
    none: "Nothing has been changed yet.",
    operator: "The operator",
  },
  "zh-CN": {
    title: "修改记录",
    about: "谁在这里或群里改了什么，保留 400 天。",
    none: "还没有任何修改。",
    operator: "运营者",
  },
});

export const { title } = say;

export function View({ base }: GroupProps): JSX.Element {
  const offset = useOffset();
  const exporting = (
    <a class="button" href={apiUrl(`${base}/changes.csv`, { lang: locale })} download>
      <Download size={16} /> {common.exportCsv}
    </a>
  );
  return (
    <Page title={title} about={say.about} actions={exporting}>
      <Loaded from={useApi<Items<Of<"change">>>(`${base}/changes`, { offset })}>
        {({ items, next }) => (
          <>
            <Card flush>
              {items.map(({ at, by, what }) => (
                <div class="item" key={at + what}>
                  <div>
                    <p class="prose">{what}</p>
                    <p class="muted small prose">
                      {moment(at)} · {by.id ? `${by.name} (${by.id})` : say.operator}
                    </p>
                  </div>
                </div>
              ))}
              {!items.length && <Empty>{say.none}</Empty>}
            </Card>
            <Pager offset={offset} next={next} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
