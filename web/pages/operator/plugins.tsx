import type { JSX } from "preact";
import { useApi } from "../../lib/api.ts";
import { locale, texts } from "../../lib/locale.ts";
import type { Items, Of } from "../../lib/types.ts";
import { Switch } from "../../ui/controls.tsx";
import { confirmed, useAction } from "../../ui/feedback.tsx";
import { Findings } from "../../ui/findings.tsx";
import { Badge, Card, Page } from "../../ui/layout.tsx";
import { Row } from "../../ui/setting-row.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { Accounts } from "./accounts.tsx";
import { saveConfig } from "./config.tsx";
import { PURPOSES } from "./plugin-purposes.ts";

type Plugin = Of<"plugin">;

const REFRESH_EVERY = 10_000;
const NAMES_SHOWN = 12;

const say = texts({
  en: {
    title: "Plugins",
    about: "Outside plugins and MCP servers run code on this machine, so they are added in the config file.",
    servers: "MCP servers and other connections",
    noServers: "No plugin keeps a connection. MCP servers are listed in MCP_SERVERS.",
    installed: "Installed",
    outside: "Outside",
    pending: "Waiting for a restart",
    switchOff: "Switch off",
    ask: (name: string) => `Switch ${name} off in every group?`,
    warning: "Its tools and commands go. Its data stays, and timers that come due meanwhile are paused.",
  },
  "zh-CN": {
    title: "插件",
    about: "外部插件和 MCP 服务器会在本机运行代码，因此只能在配置文件中添加。",
    servers: "MCP 服务器及其他连接",
    noServers: "没有插件保持连接。MCP 服务器在 MCP_SERVERS 中配置。",
    installed: "已安装",
    outside: "外部",
    pending: "等待重启",
    switchOff: "关闭",
    ask: (name) => `在所有群关闭 ${name}？`,
    warning: "它的工具和命令将不可用。数据会保留，期间到期的定时器会被暂停。",
  },
});

export const { title } = say;

export function View(): JSX.Element {
  const plugins = useApi<Items<Plugin>>("/plugins", {}, { refreshInterval: REFRESH_EVERY });
  const { run } = useAction();
  async function set(name: string, on: boolean): Promise<void> {
    if (!on && !(await confirmed({ title: say.ask(name), text: say.warning, verb: say.switchOff }))) return;
    const off = plugins.data?.items.filter((one) => (one.name === name ? !on : !one.isEnabled));
    await run(() => saveConfig({ PLUGINS_DISABLED: off?.map((one) => one.name) }));
  }
  const row = ({ name, isOutside, isEnabled, isRunning, tools, commands }: Plugin): JSX.Element => {
    const names = [...commands.map((command) => `/${command}`), ...tools];
    return (
      <Row
        key={name}
        title={
          <>
            {name} {isOutside && <Badge tone="info">{say.outside}</Badge>}{" "}
            {isEnabled !== isRunning && <Badge tone="warn">{say.pending}</Badge>}
          </>
        }
        about={
          <>
            {!isOutside && <p>{PURPOSES[name]?.[locale]}</p>}
            {names.length > 0 && (
              <code>
                {names.slice(0, NAMES_SHOWN).join("  ")}
                {names.length > NAMES_SHOWN && ` +${names.length - NAMES_SHOWN}`}
              </code>
            )}
          </>
        }
      >
        <Switch label={name} on={isEnabled} onChange={(on) => set(name, on)} />
      </Row>
    );
  };
  return (
    <Page title={title} about={say.about}>
      <Accounts refreshInterval={REFRESH_EVERY} />
      <Loaded from={plugins}>
        {({ items }) => {
          const findings = items.flatMap((plugin) => plugin.findings);
          return (
            <>
              <Card title={say.servers} flush>
                {findings.length ? <Findings items={findings} /> : <Empty>{say.noServers}</Empty>}
              </Card>
              <Card title={say.installed} flush>
                {items.map(row)}
              </Card>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
