import type { JSX } from "preact";
import { change, useApi } from "../../lib/api.ts";
import { count } from "../../lib/format.ts";
import { texts } from "../../lib/locale.ts";
import type { Items, Of } from "../../lib/types.ts";
import { common } from "../../lib/words.ts";
import { toast } from "../../ui/feedback.tsx";
import { Badge, Card, Page } from "../../ui/layout.tsx";
import { Editor, Row, resetting } from "../../ui/setting-row.tsx";
import { Loaded } from "../../ui/states.tsx";
import type { GroupProps } from "./props.ts";

const say = texts({
  en: {
    title: "Daily caps",
    about: "The most that this group may use in a day. 0 is no cap, and 500k is 500,000.",
    own: "Own key",
    operators: "On the operator's key, so the operator sets it.",
    seconds: "seconds",
    none: "No cap",
  },
  "zh-CN": {
    title: "每日上限",
    about: "本群一天最多能用多少。0 表示不限，也可以写成“50万”。",
    own: "自有密钥",
    operators: "使用运营者的密钥，由运营者设定。",
    seconds: "秒",
    none: "不限",
  },
});

export const { title } = say;

export function View({ base, isOperator }: GroupProps): JSX.Element {
  const row = ({ item, label, unit, ownKey, cap, isDefault }: Of<"cap">): JSX.Element => {
    const set = (wanted: string | null): Promise<void> =>
      change("PUT", `${base}/caps/${item}`, { ownKey, cap: wanted });
    return (
      <Row
        key={item}
        title={
          <>
            {label}
            {unit === "seconds" && ` (${say.seconds})`} {ownKey && <Badge tone="good">{say.own}</Badge>}
          </>
        }
        about={!ownKey && !isOperator && say.operators}
      >
        {ownKey || isOperator ? (
          <Editor
            label={label}
            value={count(cap)}
            save={(typed) => set(typed).then(() => toast(common.saved))}
            reset={isDefault || ownKey ? undefined : () => resetting(label, () => set(null))}
          />
        ) : (
          <span class="numbers">{cap ? count(cap) : say.none}</span>
        )}
      </Row>
    );
  };
  return (
    <Page title={title} about={say.about}>
      <Loaded from={useApi<Items<Of<"cap">>>(`${base}/caps`)}>
        {({ items }) => <Card flush>{items.map(row)}</Card>}
      </Loaded>
    </Page>
  );
}
