// A platform's server and token, which are saved together.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { apiUrl, fetchJson } from "../../lib/api.ts";
import { texts } from "../../lib/locale.ts";
import type { Items, Of } from "../../lib/types.ts";
import { common } from "../../lib/words.ts";
import { Button, Form, Input } from "../../ui/controls.tsx";
import { useAction } from "../../ui/feedback.tsx";
import { Findings } from "../../ui/findings.tsx";
import { Notice } from "../../ui/layout.tsx";
import { resetting } from "../../ui/setting-row.tsx";
import {
  type ConfigKey,
  Described,
  descriptionOf,
  isLocked,
  Marks,
  saveConfig,
  secretPlaceholder,
  shownValue,
} from "./config.tsx";

export interface Platform {
  name: string;
  token: string;
  url?: string;
}

export const PLATFORMS: Platform[] = [
  { name: "Telegram", token: "BOT_TOKEN" },
  { name: "Discord", token: "DISCORD_TOKEN" },
  { name: "QQ", url: "ONEBOT_URL", token: "ONEBOT_ACCESS_TOKEN" },
  { name: "Matrix", url: "MATRIX_HOMESERVER", token: "MATRIX_ACCESS_TOKEN" },
];

/** A channel's name as its platform writes it. */
export function platformName(channel: string): string {
  if (channel === "telegram_business") return "Telegram Business";
  return PLATFORMS.find(({ name }) => name.toLowerCase() === channel)?.name ?? channel;
}

const say = texts({
  en: {
    server: "Server",
    token: "Token",
    check: "Check the connection",
    newToken: "This server's token",
    nearby: "A server on this machine or its network must first be in `PRIVATE_NETWORK_ALLOWLIST`, in the config file.",
    qq: "Tencent may ban an account that a OneBot program drives. Use a spare one.",
  },
  "zh-CN": {
    server: "服务器",
    token: "令牌",
    check: "检查连接",
    newToken: "这个服务器的令牌",
    nearby: "本机或内网的服务器，需要先在配置文件里加入 `PRIVATE_NETWORK_ALLOWLIST`。",
    qq: "由 OneBot 程序控制的账号可能被腾讯封禁，请使用小号。",
  },
});

export function PlatformForm({ platform, config }: { platform: Platform; config: ConfigKey[] }): JSX.Element {
  const [url, token] = [platform.url, platform.token].map((name) => config.find(({ key }) => key === name));
  const [typed, setTyped] = useState<Record<string, string>>({});
  const [findings, setFindings] = useState<Of<"finding">[]>([]);
  const [saving, checking] = [useAction({ inPlace: true }), useAction({ inPlace: true })];
  const entries = [url, token].filter((entry) => entry !== undefined);
  const address = url && typed[url.key]?.trim();
  const isMoved = address !== undefined && address !== shownValue(url);
  const secret = typed[platform.token]?.trim();
  // A token does not follow to another server.
  const patch = isMoved
    ? { [url?.key ?? ""]: address, [platform.token]: secret ?? "" }
    : secret && { [platform.token]: secret };
  const stored = entries.filter(({ origin }) => origin === "console");

  async function store(change: Record<string, unknown>): Promise<void> {
    await saveConfig(change);
    setTyped({});
    setFindings([]);
  }
  const reset = (): Promise<void> => store(Object.fromEntries(stored.map(({ key }) => [key, null])));
  async function check(): Promise<void> {
    const path = apiUrl("/doctor", { platform: platform.name.toLowerCase() });
    setFindings((await fetchJson<Items<Of<"finding">>>("POST", path)).items);
  }
  // A wrong token would otherwise show only after the restart.
  async function save(): Promise<void> {
    if (patch && (await saving.run(() => store(patch)))) await checking.run(check);
  }

  const input = (entry: ConfigKey): JSX.Element => (
    <Input
      key={entry.key}
      kind={entry === token ? "secret" : "url"}
      label={entry === token ? say.token : say.server}
      placeholder={entry !== token ? undefined : isMoved ? say.newToken : secretPlaceholder(entry)}
      value={typed[entry.key] ?? (entry === token ? "" : shownValue(entry))}
      disabled={isLocked(entry)}
      hint={
        <>
          <span class="row">
            <code>{entry.key}</code> <Marks {...entry} />
          </span>
          <Described text={descriptionOf(entry)} />
        </>
      }
      onInput={(value) => setTyped((all) => ({ ...all, [entry.key]: value }))}
    />
  );

  const error = saving.error ?? checking.error;
  return (
    <Form onSubmit={save}>
      {platform.name === "QQ" && <Notice tone="warn">{say.qq}</Notice>}
      <div class="columns">{entries.map(input)}</div>
      {url && !isLocked(url) && !url.isSet && !error && (
        <p class="muted small">
          <Described text={say.nearby} />
        </p>
      )}
      {error && <Notice tone="bad">{error}</Notice>}
      {findings.length > 0 && (
        <div class="card">
          <Findings items={findings} />
        </div>
      )}
      <div class="row end">
        {stored.length > 0 && (
          <Button kind="quiet" onClick={() => saving.run(() => resetting(platform.name, reset))}>
            {common.reset}
          </Button>
        )}
        <Button disabled={!entries.some(({ isSet }) => isSet)} busy={checking.busy} onClick={() => checking.run(check)}>
          {say.check}
        </Button>
        <Button submits kind="primary" disabled={!patch} busy={saving.busy}>
          {common.save}
        </Button>
      </div>
    </Form>
  );
}
