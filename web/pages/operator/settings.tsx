import type { JSX } from "preact";
import { locale, texts } from "../../lib/locale.ts";
import { useRoute } from "../../lib/route.ts";
import { common } from "../../lib/words.ts";
import { SearchBox } from "../../ui/controls.tsx";
import { Card, Notice, Page, Tabs } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type ConfigKey, Described, descriptionOf, KeyRow, useConfig } from "./config.tsx";
import { CHINESE } from "./config-zh.ts";
import { Endpoint, keysOfEndpoint } from "./endpoint.tsx";
import { PLATFORMS, PlatformForm } from "./platform.tsx";

const BASE_URL = "_API_BASE";

const ENDPOINT_TITLES: Record<string, string> = {
  LLM: "The model",
  LLM_FALLBACK: "The fallback model",
  IMAGE_GEN: "Drawing",
  TRANSCRIBE: "Transcription",
  CAPTION: "Captions",
  SPEECH: "Speech",
  MEMORY_EMBEDDING: "Embeddings",
};

const say = texts({
  en: {
    title: "Settings",
    about: "The environment wins over what is saved here, and that wins over the config file, which is never written.",
    find: "Search all settings",
    sections: "Sections",
    pending: (keys: string) => `Restart the bot for these to take effect: ${keys}`,
  },
  "zh-CN": {
    title: "设置",
    about: "优先级依次为：环境变量、这里保存的值、配置文件。配置文件不会被改写。",
    find: "搜索全部设置",
    sections: "分类",
    pending: (keys) => `重启机器人后，这些设置才会生效：${keys}`,
  },
});

export const { title } = say;

function slugOf(section: string): string {
  return section.toLowerCase().replaceAll(" ", "-");
}

function headingOf(section: string): string {
  return (
    (locale === "zh-CN" && CHINESE[section]) ||
    section.replace("Plugin mcp", "MCP").replace(/^Plugin (.)/, (_, first: string) => first.toUpperCase())
  );
}

function Section({ shown, config }: { shown: ConfigKey[]; config: ConfigKey[] }): JSX.Element {
  const endpoints = config
    .filter(({ key, fileOnly }) => key.endsWith(BASE_URL) && !fileOnly)
    .map((base) => ({ base, prefix: base.key.slice(0, -BASE_URL.length) }))
    .filter(({ prefix }) => shown.some(({ key }) => keysOfEndpoint(prefix).includes(key)));
  const platforms = PLATFORMS.filter(({ name, url, token }) =>
    // Telegram's token is one of the basics, but is looked for under Telegram too.
    shown.some(({ key, section }) => key === url || key === token || section === name),
  );
  const grouped = [
    ...endpoints.flatMap(({ prefix }) => keysOfEndpoint(prefix)),
    ...platforms.flatMap(({ url, token }) => [url, token]),
  ];
  const singles = shown.filter(({ key }) => !grouped.includes(key));
  return (
    <>
      {endpoints.map(({ base, prefix }) => (
        <Card
          key={prefix}
          title={(locale === "zh-CN" ? CHINESE : ENDPOINT_TITLES)[prefix] ?? prefix}
          about={<Described text={descriptionOf(base)} />}
        >
          <Endpoint prefix={prefix} config={config} />
        </Card>
      ))}
      {platforms.map((platform) => (
        <Card key={platform.name} title={platform.name}>
          <PlatformForm platform={platform} config={config} />
        </Card>
      ))}
      {singles.length > 0 && (
        <Card flush>
          {singles.map((entry) => (
            <KeyRow key={entry.key} entry={entry} />
          ))}
        </Card>
      )}
    </>
  );
}

export function View(): JSX.Element {
  const { parts, query } = useRoute();
  const search = query.get("search")?.trim().toLowerCase();
  return (
    <Page title={title} about={say.about}>
      <SearchBox label={say.find} />
      <Loaded from={useConfig()}>
        {({ items }) => {
          const sections = [...new Set(items.map(({ section }) => section))];
          const current = sections.find((section) => slugOf(section) === parts[1]) ?? sections[0];
          const shown = items.filter((entry) =>
            search ? `${entry.key} ${descriptionOf(entry)}`.toLowerCase().includes(search) : entry.section === current,
          );
          const pending = items.filter(({ isPending }) => isPending).map(({ key }) => key);
          const tabs = sections.map((section) => ({
            href: `#/settings/${slugOf(section)}`,
            title: headingOf(section),
            isCurrent: !search && section === current,
          }));
          return (
            <>
              {pending.length > 0 && <Notice tone="warn">{say.pending(pending.join(", "))}</Notice>}
              <div class="with-sections">
                <Tabs label={say.sections} items={tabs} />
                <div class="stack">
                  {shown.length ? (
                    <Section shown={shown} config={items} />
                  ) : (
                    <Card>
                      <Empty>{common.noMatch}</Empty>
                    </Card>
                  )}
                </div>
              </div>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
