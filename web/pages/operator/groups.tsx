import { Plus } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { change, useApi } from "../../lib/api.ts";
import { count, roughly } from "../../lib/format.ts";
import { texts } from "../../lib/locale.ts";
import { setQuery, useRoute, withQuery } from "../../lib/route.ts";
import type { Of } from "../../lib/types.ts";
import { common } from "../../lib/words.ts";
import { Button, Form, Input, SearchBox } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { confirmed, useAction } from "../../ui/feedback.tsx";
import { Badge, Card, Notice, Page, Tabs, type Tone } from "../../ui/layout.tsx";
import { Empty, Loaded, Pager, useOffset } from "../../ui/states.tsx";
import { platformName } from "./platform.tsx";

type State = Of<"groupState">;

const TONES: Record<State, Tone> = {
  waiting: "warn",
  allowed: "good",
  own_key: "info",
  barred: "bad",
  unknown: "plain",
  left: "plain",
};

const say = texts({
  en: {
    title: "Groups",
    about: "Open a group to see and change all that its admins can.",
    states: {
      waiting: "Waiting",
      allowed: "Allowed",
      own_key: "On own keys",
      barred: "Barred",
      unknown: "Not allowed",
      left: "Left",
    },
    all: "All",
    state: "State",
    find: "Search by name or id",
    order: "Order",
    orders: { tokens: "Most used today", title: "By name", newest: "Newest" },
    today: (tokens: string) => `${tokens} tokens today`,
    allow: "Allow",
    bar: "Bar",
    caps: "Caps",
    ask: (name: string) => `Bar ${name}?`,
    warning: "The bot stops answering there, and pauses the group's tasks. What it has stored stays.",
    none: "The bot is in no group yet. Add it to one, and that appears here.",
    byId: "Allow by id",
    id: "The group's id",
    idHint:
      "Such as -1001234567890 on Telegram, qq:123456, discord:123456 or matrix:!room:example.org. The bot tells a group its id when it is called there.",
  },
  "zh-CN": {
    title: "群组",
    about: "打开一个群，即可查看和修改其管理员能操作的一切。",
    states: {
      waiting: "待批准",
      allowed: "已允许",
      own_key: "自有密钥",
      barred: "已禁止",
      unknown: "未允许",
      left: "已退出",
    },
    all: "全部",
    state: "状态",
    find: "按名称或 ID 搜索",
    order: "排序",
    orders: { tokens: "今日用量最多", title: "按名称", newest: "最新加入" },
    today: (tokens) => `今天 ${tokens} Token`,
    allow: "允许",
    bar: "禁止",
    caps: "上限",
    ask: (name) => `禁止 ${name}？`,
    warning: "机器人将不再在该群回答，该群的定时任务会暂停。已保存的数据会保留。",
    none: "机器人还没有加入任何群。把它拉进一个群后，就会显示在这里。",
    byId: "按 ID 允许",
    id: "群组 ID",
    idHint:
      "例如 Telegram 的 -1001234567890、qq:123456、discord:123456 或 matrix:!room:example.org。在群里呼叫机器人时，它会告知该群的 ID。",
  },
});

export const { title } = say;

function Group({ id, writtenId, title: given, channel, state, tokens }: Of<"group">): JSX.Element {
  const { busy, run } = useAction();
  const name = given || common.untitled;
  const decide = (access: string): Promise<boolean> =>
    run(() => change("PUT", `/chats/${id}/access`, { access }), common.saved);
  const bar = async (): Promise<unknown> =>
    (await confirmed({ title: say.ask(name), text: say.warning, verb: say.bar })) && decide("denied");
  return (
    <div class="item group">
      <div>
        <p class="row">
          <a class="strong cut" href={`#/groups/${id}`}>
            {name}
          </a>
          <Badge tone={TONES[state]}>{say.states[state]}</Badge>
        </p>
        <p class="muted small prose">
          {[!writtenId.includes(":") && platformName(channel), writtenId, say.today(roughly(tokens))]
            .filter(Boolean)
            .join(" · ")}
        </p>
      </div>
      <span class="row">
        {state === "allowed" && (
          <a class="button quiet" href={`#/groups/${id}/caps`} aria-label={`${say.caps}: ${name}`}>
            {say.caps}
          </a>
        )}
        {state !== "allowed" && state !== "left" && (
          <Button
            kind={state === "waiting" ? "primary" : undefined}
            busy={busy}
            label={`${say.allow}: ${name}`}
            onClick={() => decide("allowed")}
          >
            {say.allow}
          </Button>
        )}
        {state !== "barred" && (
          <Button kind="quiet" label={`${say.bar}: ${name}`} onClick={bar}>
            {say.bar}
          </Button>
        )}
      </span>
    </div>
  );
}

function AllowById({ onClose }: { onClose(): void }): JSX.Element {
  const [id, setId] = useState("");
  const { busy, error, run } = useAction({ inPlace: true });
  const allow = async (): Promise<unknown> =>
    (await run(() => change("POST", "/chats", { id, access: "allowed" }), common.saved)) && onClose();
  return (
    <Dialog title={say.byId} onClose={onClose}>
      <Form onSubmit={allow}>
        <Input label={say.id} hint={say.idHint} value={id} onInput={setId} required />
        {error && <Notice tone="bad">{error}</Notice>}
        <div class="row end">
          <Button submits kind="primary" busy={busy}>
            {say.allow}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

export function View(): JSX.Element {
  const { search = "", state = "", order = "tokens" } = Object.fromEntries(useRoute().query);
  const offset = useOffset();
  const groups = useApi<Of<"groups">>("/chats", { search, state, order, offset });
  const [isAdding, setAdding] = useState(false);
  const counts = groups.data?.counts ?? {};
  const tab = (name: string, words: string, number: number) => ({
    href: withQuery({ state: name }),
    title: (
      <>
        {words} <span class="muted">{count(number)}</span>
      </>
    ),
    isCurrent: name === state,
  });
  const tabs = [
    tab(
      "",
      say.all,
      Object.values(counts).reduce((sum, one) => sum + one, 0),
    ),
    ...Object.entries(say.states).flatMap(([name, words]) =>
      counts[name] || name === state ? tab(name, words, counts[name] ?? 0) : [],
    ),
  ];
  return (
    <Page
      title={title}
      about={say.about}
      actions={
        <Button onClick={() => setAdding(true)}>
          <Plus size={16} /> {say.byId}
        </Button>
      }
    >
      <div class="toolbar">
        <SearchBox label={say.find} />
        <Input
          label={say.order}
          hidesLabel
          value={order}
          choices={Object.entries(say.orders)}
          onInput={(wanted) => setQuery({ order: wanted })}
        />
      </div>
      <Tabs label={say.state} items={tabs} />
      <Loaded from={groups}>
        {({ items, next }) => (
          <>
            <Card flush>
              {items.length ? (
                items.map((group) => <Group key={group.id} {...group} />)
              ) : (
                <Empty>{search || state ? common.noMatch : say.none}</Empty>
              )}
            </Card>
            <Pager offset={offset} next={next} />
          </>
        )}
      </Loaded>
      {isAdding && <AllowById onClose={() => setAdding(false)} />}
    </Page>
  );
}
