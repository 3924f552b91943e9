import type { JSX } from "preact";
import { change, useApi } from "../../lib/api.ts";
import { texts } from "../../lib/locale.ts";
import type { Items, Of } from "../../lib/types.ts";
import { Input, Switch } from "../../ui/controls.tsx";
import { useAction } from "../../ui/feedback.tsx";
import { Card, Page } from "../../ui/layout.tsx";
import { Row } from "../../ui/setting-row.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import type { GroupProps } from "./props.ts";

const say = texts({
  en: {
    title: "Tools",
    about: "What the bot can do here, and at whose request.",
    who: "Who may use",
    all: "Everyone",
    admins: "Admins only",
    none: "The bot has no tools.",
  },
  "zh-CN": {
    title: "工具",
    about: "机器人在本群能做什么，以及谁可以让它做。",
    who: "谁能使用",
    all: "所有人",
    admins: "仅管理员",
    none: "机器人没有任何工具。",
  },
});

export const { title } = say;

export function View({ base }: GroupProps): JSX.Element {
  const { run } = useAction();
  const set = (name: string, rule: object): Promise<boolean> =>
    run(() => change("PUT", `${base}/tools/${encodeURIComponent(name)}`, rule));
  const row = ({ name, about, enabled, adminsOnly, alwaysAdmins }: Of<"tool">): JSX.Element => (
    <Row key={name} title={<span class="sentence">{about}</span>} about={<code>{name}</code>}>
      <Input
        label={`${say.who} ${name}`}
        hidesLabel
        value={adminsOnly ? "admins" : "all"}
        choices={[
          ["all", say.all],
          ["admins", say.admins],
        ]}
        disabled={alwaysAdmins || !enabled}
        onInput={(who) => set(name, { adminsOnly: who === "admins" })}
      />
      <Switch label={name} on={enabled} onChange={(on) => set(name, { enabled: on })} />
    </Row>
  );
  return (
    <Page title={title} about={say.about}>
      <Loaded from={useApi<Items<Of<"tool">>>(`${base}/tools`)}>
        {({ items }) =>
          items.length ? (
            [...new Set(items.map(({ group }) => group))].map((group) => (
              <Card key={group} title={group} flush>
                {items.filter((tool) => tool.group === group).map(row)}
              </Card>
            ))
          ) : (
            <Empty>{say.none}</Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
