// One key of the config as a form. All that it knows comes from the schema.
import type { JSX } from "preact";
import type { SWRResponse } from "swr";
import { type ApiError, change, useApi } from "../../lib/api.ts";
import { locale, texts } from "../../lib/locale.ts";
import type { Items, Of } from "../../lib/types.ts";
import { common } from "../../lib/words.ts";
import { Switch } from "../../ui/controls.tsx";
import { confirmed, toast, useAction } from "../../ui/feedback.tsx";
import { Badge } from "../../ui/layout.tsx";
import { Editor, Row, resetting } from "../../ui/setting-row.tsx";
import { CHINESE } from "./config-zh.ts";

export type ConfigKey = Of<"configKey">;

const say = texts({
  en: {
    origins: { environment: "Environment", dotenv: ".env", console: "Console", file: "File", default: "Default" },
    restart: "Needs a restart",
    pending: "Waiting for a restart",
    fileOnly: "Set in the file or the environment only.",
    isSet: "Set, and not shown",
    unset: "Not set",
    savedForLater: "Saved. It takes effect when the bot next starts.",
    erases: "Messages older than that are erased for good in every group, within the hour.",
  },
  "zh-CN": {
    origins: { environment: "环境变量", dotenv: ".env", console: "控制台", file: "配置文件", default: "默认值" },
    restart: "需重启",
    pending: "等待重启",
    fileOnly: "只能在配置文件或环境变量中设置。",
    isSet: "已设置，不显示",
    unset: "未设置",
    savedForLater: "已保存，将在机器人下次启动时生效。",
    erases: "所有群里早于这个天数的消息，都会在一小时内被永久删除。",
  },
});

export function useConfig(): SWRResponse<Items<ConfigKey>, ApiError> {
  return useApi("/config");
}

export async function saveConfig(patch: Record<string, unknown>): Promise<void> {
  const { needRestart } = await change<Of<"configChange">>("PATCH", "/config", patch);
  toast(needRestart.some((key) => key in patch) ? say.savedForLater : common.saved);
}

export function isLocked({ fileOnly, origin }: ConfigKey): boolean {
  return fileOnly || origin === "environment" || origin === "dotenv";
}

export function textOf(value: unknown): string {
  return Array.isArray(value)
    ? value.join(", ")
    : typeof value === "object" && value
      ? JSON.stringify(value)
      : String(value ?? "");
}

export function shownValue(key: ConfigKey | undefined): string {
  return textOf(key?.isSet ? key.value : key?.default);
}

export function descriptionOf({ key, description }: ConfigKey): string {
  return (locale === "zh-CN" && CHINESE[key]) || description;
}

export function secretPlaceholder(key: ConfigKey | undefined): string {
  return key?.isSet ? say.isSet : say.unset;
}

/** Words in backticks, as code. */
export function Described({ text }: { text: string }): JSX.Element {
  return <>{text.split("`").map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part))}</>;
}

export function Marks({ origin, isLive, isPending, fileOnly }: ConfigKey): JSX.Element {
  return (
    <>
      <Badge tone={origin === "default" ? "plain" : "info"}>{say.origins[origin]}</Badge>
      {isPending ? <Badge tone="warn">{say.pending}</Badge> : !isLive && !fileOnly && <Badge>{say.restart}</Badge>}
    </>
  );
}

function Control({ entry }: { entry: ConfigKey }): JSX.Element {
  const { key, kind, choices, origin, isSet } = entry;
  const { run } = useAction();
  const value = shownValue(entry);
  if (isLocked(entry))
    return (
      <span class="muted prose">
        {value && (entry.value !== undefined || !isSet) ? <code>{value}</code> : secretPlaceholder(entry)}
      </span>
    );
  async function save(typed: unknown): Promise<void> {
    const erases = key === "HISTORY_RETENTION_DAYS" && Number(typed) !== 0;
    if (!erases || (await confirmed({ title: key, text: say.erases, verb: common.save })))
      await saveConfig({ [key]: typed });
  }
  if (kind === "flag")
    return <Switch label={key} on={/^(true|yes|on|1)$/i.test(value)} onChange={(on) => run(() => save(on))} />;
  return (
    <Editor
      label={key}
      kind={
        kind === "json" || key === "PERSONA"
          ? "long"
          : kind === "secret" || kind === "number" || kind === "url"
            ? kind
            : "text"
      }
      value={kind === "secret" ? "" : value}
      placeholder={kind === "secret" ? secretPlaceholder(entry) : undefined}
      choices={choices && [...new Set([value, ...choices])].map((choice) => [choice, choice || say.unset])}
      save={save}
      reset={origin === "console" ? () => resetting(key, () => change("PATCH", "/config", { [key]: null })) : undefined}
    />
  );
}

export function KeyRow({ entry }: { entry: ConfigKey }): JSX.Element {
  return (
    <Row
      title={
        <>
          <code>{entry.key}</code> <Marks {...entry} />
        </>
      }
      about={
        <>
          <Described text={descriptionOf(entry)} /> {entry.fileOnly && say.fileOnly}
        </>
      }
      wide={!isLocked(entry) && (entry.kind === "json" || entry.key === "PERSONA")}
    >
      <Control entry={entry} />
    </Row>
  );
}
