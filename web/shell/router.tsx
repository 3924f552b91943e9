import {
  ArrowLeft,
  Blocks,
  Brain,
  CalendarClock,
  ChartColumn,
  Contact,
  Gauge,
  History,
  KeyRound,
  LayoutDashboard,
  List,
  type LucideIcon,
  MessageCircle,
  MessagesSquare,
  Rocket,
  ScrollText,
  Settings,
  SlidersHorizontal,
  Sparkles,
  Stethoscope,
  Sticker,
  Users,
  UserX,
  Wrench,
} from "lucide-preact";
import type { ComponentType, JSX } from "preact";
import { useApi } from "../lib/api.ts";
import { texts } from "../lib/locale.ts";
import { useRoute } from "../lib/route.ts";
import type { Items, Of } from "../lib/types.ts";
import { common } from "../lib/words.ts";
import * as blocked from "../pages/group/blocked.tsx";
import * as caps from "../pages/group/caps.tsx";
import * as changes from "../pages/group/changes.tsx";
import * as keys from "../pages/group/keys.tsx";
import { ListsPage } from "../pages/group/lists.tsx";
import type { GroupProps } from "../pages/group/props.ts";
import * as groupSettings from "../pages/group/settings.tsx";
import * as tools from "../pages/group/tools.tsx";
import * as turns from "../pages/group/turns.tsx";
import * as usage from "../pages/group/usage.tsx";
import * as chat from "../pages/operator/chat.tsx";
import * as groups from "../pages/operator/groups.tsx";
import * as log from "../pages/operator/log.tsx";
import * as overview from "../pages/operator/overview.tsx";
import * as plugins from "../pages/operator/plugins.tsx";
import * as settings from "../pages/operator/settings.tsx";
import * as setup from "../pages/operator/setup.tsx";
import * as upkeep from "../pages/operator/upkeep.tsx";
import * as sessions from "../pages/sessions.tsx";
import { Page } from "../ui/layout.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Frame, type NavLink } from "./frame.tsx";

type Entry<Props> = [path: string, icon: LucideIcon, page: { title: string; View: ComponentType<Props> }];
type Me = Of<"me">;

const OPERATOR_PAGES: Entry<object>[][] = [
  [
    ["", LayoutDashboard, overview],
    ["groups", Users, groups],
    ["chat", MessageCircle, chat],
  ],
  [
    ["settings", Settings, settings],
    ["plugins", Blocks, plugins],
    ["log", ScrollText, log],
    ["upkeep", Stethoscope, upkeep],
    ["setup", Rocket, setup],
  ],
];

const GROUP_PAGES: Entry<GroupProps>[][] = [
  [
    ["usage", ChartColumn, usage],
    ["turns", MessagesSquare, turns],
  ],
  [
    ["settings", SlidersHorizontal, groupSettings],
    ["tools", Wrench, tools],
    ["keys", KeyRound, keys],
    ["caps", Gauge, caps],
    ["blocked", UserX, blocked],
    ["changes", History, changes],
  ],
];

/** A page that a plugin brings needs none. */
const LIST_ICONS: Record<string, LucideIcon> = {
  memory: Brain,
  tasks: CalendarClock,
  skills: Sparkles,
  stickers: Sticker,
  people: Contact,
};

const say = texts({
  en: { allGroups: "All groups", missing: "No such page", noPage: "There is no page at this address." },
  "zh-CN": { allGroups: "全部群组", missing: "页面不存在", noPage: "这个地址没有对应的页面。" },
});

function linksOf<Props>(entries: Entry<Props>[][], prefix = ""): NavLink[][] {
  return entries.map((group) => group.map(([path, icon, { title }]) => ({ path: prefix + path, icon, title })));
}

function Missing(): JSX.Element {
  return (
    <Page title={say.missing}>
      <Empty>{say.noPage}</Empty>
    </Page>
  );
}

function GroupPages({ me, chatId, parts }: { me: Me; chatId: number; parts: string[] }): JSX.Element {
  const [name = "usage", ...rest] = parts;
  const base = `/chats/${chatId}`;
  const [group, lists] = [useApi<Of<"group">>(base), useApi<Items<Of<"list">>>(`${base}/lists`)];
  const prefix = `groups/${chatId}/`;
  const listPages = [...new Map(lists.data?.items.map(({ page }) => [page.name, page.title]))];
  const fromPlugins = listPages.map(([page, title]) => ({
    path: `${prefix}data/${page}`,
    title,
    icon: LIST_ICONS[page] ?? List,
  }));
  const isOperator = me.role === "operator";
  const nav = {
    heading: group.data && (group.data.title || common.untitled),
    back: isOperator ? { path: "groups", title: say.allGroups, icon: ArrowLeft } : undefined,
    groups: linksOf(GROUP_PAGES, prefix).flatMap((links, index) =>
      index && fromPlugins.length ? [fromPlugins, links] : [links],
    ),
    current: prefix + (name === "data" ? `data/${rest[0]}` : name),
  };
  const View = GROUP_PAGES.flat().find(([path]) => path === name)?.[2].View ?? Missing;
  return (
    <Frame nav={nav} me={me}>
      {name === "sessions" ? (
        <sessions.View me={me} />
      ) : name === "data" ? (
        <Loaded from={lists}>
          {({ items }) => {
            const own = items.filter(({ page }) => page.name === rest[0]);
            return own.length ? (
              <ListsPage base={base} lists={own} address={`#/${nav.current}`} tab={rest[1]} />
            ) : (
              <Missing />
            );
          }}
        </Loaded>
      ) : (
        <View base={base} chatId={chatId} isOperator={isOperator} />
      )}
    </Frame>
  );
}

export function Router({ me }: { me: Me }): JSX.Element {
  const { parts } = useRoute();
  const [first = "", second] = parts;
  const chatId = first === "groups" && second ? Number(second) : me.chatId;
  if (chatId !== undefined)
    return <GroupPages key={chatId} me={me} chatId={chatId} parts={first === "groups" ? parts.slice(2) : parts} />;
  const View = OPERATOR_PAGES.flat().find(([path]) => path === first)?.[2].View ?? Missing;
  return (
    <Frame nav={{ groups: linksOf(OPERATOR_PAGES), current: first }} me={me}>
      {first === "sessions" ? <sessions.View me={me} /> : <View />}
    </Frame>
  );
}
