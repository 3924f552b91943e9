import type { JSX } from "preact";
import { change, signOut, useApi } from "../lib/api.ts";
import { moment } from "../lib/format.ts";
import { texts } from "../lib/locale.ts";
import type { Items, Of } from "../lib/types.ts";
import { Button } from "../ui/controls.tsx";
import { confirmed, useAction } from "../ui/feedback.tsx";
import { Badge, Card, Page } from "../ui/layout.tsx";
import { Row } from "../ui/setting-row.tsx";
import { Empty, Loaded, Pager, useOffset } from "../ui/states.tsx";

const say = texts({
  en: {
    title: "Sessions",
    about: "Where the console is open. Each ends by itself after 7 days.",
    operator: "Operator",
    current: "This one",
    when: (from: string, to: string) => `Since ${from}, until ${to}`,
    end: "End",
    ask: "End this session?",
    warning: "Whoever uses it will need a new link.",
    none: "There are no sessions.",
  },
  "zh-CN": {
    title: "登录会话",
    about: "当前登录了控制台的设备。每个会话 7 天后自动失效。",
    operator: "运营者",
    current: "当前会话",
    when: (from, to) => `${from} 登录，${to} 到期`,
    end: "结束",
    ask: "结束这个会话？",
    warning: "使用它的人需要重新获取链接。",
    none: "没有会话。",
  },
});

export function View({ me }: { me: Of<"me"> }): JSX.Element {
  const offset = useOffset();
  const sessions = useApi<Items<Of<"session">>>("/sessions", { offset });
  const { run } = useAction();
  const end = async (id: number): Promise<unknown> =>
    (await confirmed({ title: say.ask, text: say.warning, verb: say.end })) &&
    run(id === me.sessionId ? signOut : () => change("DELETE", `/sessions/${id}`));
  return (
    <Page title={say.title} about={say.about}>
      <Loaded from={sessions}>
        {({ items, next }) => (
          <>
            <Card flush>
              {items.map(({ id, name = say.operator, chat, agent, createdAt, expiresAt }) => (
                <Row
                  key={id}
                  title={
                    <>
                      {name} {chat && <Badge>{chat}</Badge>}{" "}
                      {id === me.sessionId && <Badge tone="info">{say.current}</Badge>}
                    </>
                  }
                  about={
                    <>
                      {say.when(moment(createdAt), moment(expiresAt))}
                      <br />
                      {agent}
                    </>
                  }
                >
                  <Button label={`${say.end}: ${name}, ${moment(createdAt)}`} onClick={() => end(id)}>
                    {say.end}
                  </Button>
                </Row>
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
