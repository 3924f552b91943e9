import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { apiUrl, fetchJson, useApi } from "../../lib/api.ts";
import { texts } from "../../lib/locale.ts";
import type { Items, Of } from "../../lib/types.ts";
import { Button } from "../../ui/controls.tsx";
import { useAction } from "../../ui/feedback.tsx";
import { Badge, Card, Notice, Page } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/states.tsx";
import { type ConfigKey, KeyRow, shownValue, useConfig } from "./config.tsx";
import { Endpoint, type Typed } from "./endpoint.tsx";
import { PLATFORMS, PlatformForm } from "./platform.tsx";

type Server = Of<"server">;

const say = texts({
  en: {
    title: "Set-up",
    about: "From nothing to the first answer. All of it can be changed later under Settings.",
    done: "Done",
    model: "1. Choose a model",
    modelAbout: "Pick a provider, give its key, list its models and test one.",
    find: "Look on this machine",
    noneFound: "No Ollama, LM Studio or llama-server answers on its usual port.",
    local: "A small local model",
    place: "2. Language and time",
    hello: "3. Say hello",
    helloAbout: "The console has a chat of its own, which needs no token.",
    openChat: "Open the chat",
    platforms: "4. Bring it to your groups",
    platformsAbout: "Optional. Save the token of a bot account and restart. Then add the bot to a group.",
  },
  "zh-CN": {
    title: "初始设置",
    about: "从零开始，直到第一个回答。之后都可以在“设置”里修改。",
    done: "已完成",
    model: "1. 选择模型",
    modelAbout: "选一个服务商，填入密钥，获取模型列表并测试。",
    find: "查找本机服务",
    noneFound: "在常用端口上没有找到 Ollama、LM Studio 或 llama-server。",
    local: "本机小模型",
    place: "2. 语言和时区",
    hello: "3. 打个招呼",
    helloAbout: "控制台自带聊天页面，不需要任何令牌。",
    openChat: "打开聊天",
    platforms: "4. 接入你的群",
    platformsAbout: "可选。保存机器人账号的令牌并重启，然后把它拉进群。",
  },
});

export const { title } = say;

function ModelStep({ config }: { config: ConfigKey[] }): JSX.Element {
  const hosted = useApi<Items<Server>>("/servers").data?.items ?? [];
  const [running, setRunning] = useState<Server[]>();
  const [chosen, setChosen] = useState<{ name: string; preset: Typed; models?: readonly string[] }>();
  const { busy, run } = useAction();
  const find = async (): Promise<void> =>
    setRunning((await fetchJson<Items<Server>>("POST", apiUrl("/servers/find"))).items);
  const choices = [
    ...[...(running ?? []), ...hosted].map(({ name, provider, baseUrl, models }) => ({
      name,
      models,
      preset: { provider, baseUrl, model: models?.[0] ?? "" },
    })),
    { name: say.local, preset: { provider: "local" } },
  ];
  return (
    <div class="stack">
      <div class="row">
        {choices.map((choice) => (
          <button
            type="button"
            key={choice.name}
            class="button chip"
            aria-pressed={choice.name === chosen?.name}
            onClick={() => setChosen(choice)}
          >
            {choice.name}
          </button>
        ))}
        <Button kind="quiet" busy={busy} onClick={() => run(find)}>
          {say.find}
        </Button>
      </div>
      {running?.length === 0 && <Notice>{say.noneFound}</Notice>}
      <Endpoint key={chosen?.name} prefix="LLM" config={config} preset={chosen?.preset} models={chosen?.models} />
    </div>
  );
}

function PlatformStep({ config }: { config: ConfigKey[] }): JSX.Element {
  const [chosen, setChosen] = useState(PLATFORMS[0]);
  return (
    <div class="stack">
      <div class="row">
        {PLATFORMS.map((platform) => (
          <button
            type="button"
            key={platform.name}
            class="button chip"
            aria-pressed={platform === chosen}
            onClick={() => setChosen(platform)}
          >
            {platform.name}
          </button>
        ))}
      </div>
      {chosen && <PlatformForm key={chosen.name} platform={chosen} config={config} />}
    </div>
  );
}

function Steps({ config }: { config: ConfigKey[] }): JSX.Element {
  const keyOf = (name: string): ConfigKey | undefined => config.find(({ key }) => key === name);
  const rows = (...names: string[]): ComponentChildren =>
    names.flatMap((name) => keyOf(name) ?? []).map((entry) => <KeyRow key={entry.key} entry={entry} />);
  const hasModel =
    shownValue(keyOf("LLM_PROVIDER")) === "local" || (keyOf("LLM_API_BASE")?.isSet && keyOf("LLM_MODEL")?.isSet);
  const isOnAPlatform = PLATFORMS.map(({ url, token }) => keyOf(url ?? token)).some(
    (key) => key?.isSet && !key.isPending,
  );
  const done = <Badge tone="good">{say.done}</Badge>;
  return (
    <>
      <Card title={say.model} about={say.modelAbout} actions={hasModel && done}>
        <ModelStep config={config} />
      </Card>
      <Card title={say.place} flush>
        {rows("LOCALE", "TIMEZONE")}
      </Card>
      <Card
        title={say.hello}
        about={say.helloAbout}
        actions={
          <a class={`button ${hasModel ? "primary" : ""}`} href="#/chat">
            {say.openChat}
          </a>
        }
        flush
      />
      <Card title={say.platforms} about={say.platformsAbout} actions={isOnAPlatform && done}>
        <PlatformStep config={config} />
      </Card>
      <Card flush>{rows("ADMIN_IDS")}</Card>
    </>
  );
}

export function View(): JSX.Element {
  return (
    <Page title={title} about={say.about}>
      <Loaded from={useConfig()}>{({ items }) => <Steps config={items} />}</Loaded>
    </Page>
  );
}
