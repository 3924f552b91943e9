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

const say = texts({
  en: {
    server: "Server",
    token: "Token",
    check: "Check the connection",
    newToken: "This server's token",
    qq: "Tencent may ban an account that a OneBot program drives. Use a spare one.",
  },
  "zh-CN": {
    server: "服务器",
    token: "令牌",
    check: "检查连接",
    newToken: "这个服务器的令牌",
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
  const check = async (): Promise<void> =>
    setFindings((await fetchJson<Items<Of<"finding">>>("POST", apiUrl("/doctor", { only: "platforms" }))).items);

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
    <Form onSubmit={() => saving.run(() => store(patch || {}))}>
      {platform.name === "QQ" && <Notice tone="warn">{say.qq}</Notice>}
      <div class="columns">{entries.map(input)}</div>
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
