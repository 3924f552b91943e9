import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useApi } from "../../lib/api.ts";
import { clock } from "../../lib/format.ts";
import { texts } from "../../lib/locale.ts";
import { setQuery, useRoute } from "../../lib/route.ts";
import type { Items, Of } from "../../lib/types.ts";
import { common } from "../../lib/words.ts";
import { Input, SearchBox, Switch } from "../../ui/controls.tsx";
import { Badge, Card, Page, type Tone } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";

type Line = Of<"logLine">;

const REFRESH_EVERY = 1500;
const TONES: Record<string, Tone> = { error: "bad", warn: "warn" };

const say = texts({
  en: {
    title: "Log",
    about: "This process's latest lines, newest first and without secrets.",
    level: "Level",
    levels: { debug: "Everything", info: "Info and above", warn: "Warnings and errors", error: "Errors" },
    group: "Group",
    allGroups: "All groups",
    live: "Live",
    only: (id: string) => `Only chat ${id}`,
  },
  "zh-CN": {
    title: "日志",
    about: "本进程最近的日志，最新的在前，已去除密钥。",
    level: "级别",
    levels: { debug: "全部", info: "信息及以上", warn: "警告和错误", error: "仅错误" },
    group: "群组",
    allGroups: "全部群组",
    live: "实时",
    only: (id) => `只看群 ${id}`,
  },
});

export const { title } = say;

function detailsOf({ fields: { chat: _, ...fields } }: Line): string {
  return Object.entries(fields)
    .map(([name, value]) => `${name}=${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join("  ");
}

export function LogLines({ lines }: { lines: Line[] }): JSX.Element {
  return (
    <ol class="log">
      {lines.map((line) => {
        const chat = typeof line.fields.chat === "number" && String(line.fields.chat);
        return (
          <li key={line.number}>
            <p class="row">
              <time class="muted numbers">{clock(line.time)}</time>
              <Badge tone={TONES[line.level]}>{line.level}</Badge>
              <span class="prose">{line.message}</span>
              {chat && (
                <a class="small" href={`#/log?chatId=${chat}`} title={say.only(chat)}>
                  {chat}
                </a>
              )}
            </p>
            <code class="muted prose">{detailsOf(line)}</code>
          </li>
        );
      })}
    </ol>
  );
}

export function View(): JSX.Element {
  const { level = "debug", chatId = "", search = "" } = Object.fromEntries(useRoute().query);
  const [isLive, setLive] = useState(true);
  const polling = { refreshInterval: isLive ? REFRESH_EVERY : 0, dedupingInterval: 0, revalidateOnFocus: isLive };
  const log = useApi<Items<Line>>("/log", { level, chatId }, polling);
  const busiest = useApi<Of<"groups">>("/chats", { limit: 50 }).data?.items ?? [];
  const chats = new Map([
    ["", say.allGroups],
    [chatId, chatId || say.allGroups],
    ...busiest.map(({ id, title: name }) => [String(id), name || String(id)] as const),
  ]);
  return (
    <Page
      title={title}
      about={say.about}
      actions={<Switch label={say.live} showsLabel on={isLive} onChange={setLive} />}
    >
      <div class="toolbar">
        <SearchBox label={common.search} />
        <Input
          label={say.group}
          hidesLabel
          value={chatId}
          choices={[...chats]}
          onInput={(id) => setQuery({ chatId: id })}
        />
        <Input
          label={say.level}
          hidesLabel
          value={level}
          choices={Object.entries(say.levels)}
          onInput={(wanted) => setQuery({ level: wanted })}
        />
      </div>
      <Loaded from={log}>
        {({ items }) => {
          const lines = items
            .filter((line) => `${line.message} ${detailsOf(line)}`.toLowerCase().includes(search.toLowerCase()))
            .reverse();
          return <Card flush>{lines.length ? <LogLines lines={lines} /> : <Empty>{common.noMatch}</Empty>}</Card>;
        }}
      </Loaded>
    </Page>
  );
}
