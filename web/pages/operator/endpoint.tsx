// A server's address, key and model, which are saved together.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { apiUrl, fetchJson } from "../../lib/api.ts";
import { texts } from "../../lib/locale.ts";
import type { Items, Of } from "../../lib/types.ts";
import { common } from "../../lib/words.ts";
import { Button, Form, Input, type InputProps } from "../../ui/controls.tsx";
import { endpointWords, PROTOCOLS } from "../../ui/endpoint-words.ts";
import { useAction } from "../../ui/feedback.tsx";
import { Findings } from "../../ui/findings.tsx";
import { Notice } from "../../ui/layout.tsx";
import { resetting } from "../../ui/setting-row.tsx";
import { type ConfigKey, isLocked, Marks, saveConfig, secretPlaceholder, shownValue } from "./config.tsx";

const SUFFIXES = { provider: "PROVIDER", baseUrl: "API_BASE", apiKey: "API_KEY", model: "MODEL" } as const;
/** The others draw, listen or embed, so a question cannot test them. `doctor` does. */
const CHAT_MODELS = ["LLM", "LLM_FALLBACK", "CAPTION"];

type Field = keyof typeof SUFFIXES;
export type Typed = Partial<Record<Field, string>>;

const say = texts({
  en: {
    local: "A small model on this machine",
    localAbout:
      "It needs no key. Saving downloads a few gigabytes, and the log shows how far that is. A hosted model is far better.",
    list: "List models",
    listed: (count: number) => `The server has ${count} models. The Model box now suggests them.`,
    test: "Test",
    newKey: "Give this server's key, if it needs one",
  },
  "zh-CN": {
    local: "本机上的小模型",
    localAbout: "不需要密钥。保存后会下载几 GB 的文件，进度见日志。云端模型的效果要好得多。",
    list: "获取模型列表",
    listed: (count) => `该服务器有 ${count} 个模型，可在“模型”框中选择。`,
    test: "测试",
    newKey: "请填写这个服务器的密钥（如果需要）",
  },
});

export function keysOfEndpoint(prefix: string): string[] {
  return Object.values(SUFFIXES).map((suffix) => `${prefix}_${suffix}`);
}

interface EndpointProps {
  prefix: string;
  config: ConfigKey[];
  preset?: Typed;
  models?: readonly string[];
}

export function Endpoint({ prefix, config, preset = {}, models: known }: EndpointProps): JSX.Element {
  const [typed, setTyped] = useState<Typed>(preset);
  const [models, setModels] = useState(known);
  const [result, setResult] = useState<Of<"finding">[] | string>();
  const [saving, trying] = [useAction({ inPlace: true }), useAction({ inPlace: true })];
  const keyOf = (field: Field): ConfigKey | undefined =>
    config.find(({ key }) => key === `${prefix}_${SUFFIXES[field]}`);
  const shown = (field: Field): string => typed[field] ?? shownValue(keyOf(field));
  const fields = (Object.keys(SUFFIXES) as Field[]).filter(keyOf);
  const isLocal = shown("provider") === "local";
  const hostOf = (url: string): string | undefined => url.trim().split("/")[2];
  const isMoved = hostOf(shown("baseUrl")) !== hostOf(shownValue(keyOf("baseUrl")));
  const apiKey = typed.apiKey?.trim() || (isMoved ? "" : undefined);
  const wanted: Typed = {
    ...typed,
    apiKey,
    ...(isLocal && typed.provider && { model: "", baseUrl: undefined, apiKey: undefined }),
  };
  const isChanged = (field: Field): boolean =>
    wanted[field] !== undefined &&
    (field === "apiKey" ? Boolean(apiKey || keyOf(field)?.isSet) : wanted[field] !== shownValue(keyOf(field)));
  const patchOf = (some: Field[], value: (field: Field) => unknown) =>
    Object.fromEntries(some.map((field) => [`${prefix}_${SUFFIXES[field]}`, value(field)]));
  const stored = fields.filter((field) => keyOf(field)?.origin === "console");

  /** What a try has shown holds only for what was tried. */
  function forgetOutcome(): void {
    setResult(undefined);
    saving.forgetError();
    trying.forgetError();
  }
  const save = (): Promise<boolean> =>
    saving.run(async () => {
      await saveConfig(patchOf(fields.filter(isChanged), (field) => wanted[field]));
      setTyped({});
      trying.forgetError();
    });
  const reset = async (): Promise<void> => {
    await saveConfig(patchOf(stored, () => null));
    setTyped({});
    forgetOutcome();
  };
  async function ask<Item>(path: string): Promise<Item[]> {
    forgetOutcome();
    const endpoint = {
      setting: `${prefix}_API_BASE`,
      provider: shown("provider") || undefined,
      baseUrl: shown("baseUrl"),
      apiKey,
      model: shown("model"),
    };
    return (await fetchJson<Items<Item>>("POST", apiUrl(path), endpoint)).items;
  }
  const list = async (): Promise<void> => {
    const names = await ask<string>("/servers/models");
    setModels(names);
    setResult(say.listed(names.length));
  };

  function input(field: Field): JSX.Element {
    const key = keyOf(field) as ConfigKey;
    const protocols = key.choices?.map((choice): [string, string] => [
      choice,
      choice === "local" ? say.local : (new Map(PROTOCOLS).get(choice) ?? choice),
    ]);
    const own: Partial<InputProps> = {
      provider: { choices: protocols },
      baseUrl: { kind: "url" as const, placeholder: "https://…/v1" },
      apiKey: { kind: "secret" as const, placeholder: isMoved ? say.newKey : secretPlaceholder(key) },
      model: { suggestions: models },
    }[field];
    return (
      <Input
        key={field}
        {...own}
        label={endpointWords[field]}
        value={shown(field)}
        disabled={isLocked(key)}
        hint={
          <span class="row">
            <code>{key.key}</code> <Marks {...key} />
          </span>
        }
        onInput={(value) => {
          setTyped((all) => ({ ...all, [field]: value }));
          forgetOutcome();
        }}
      />
    );
  }

  const error = saving.error ?? trying.error;
  return (
    <Form onSubmit={save}>
      <div class="columns">{(isLocal ? (["provider"] as const) : fields).map(input)}</div>
      {isLocal && <p class="muted">{say.localAbout}</p>}
      {error && <Notice tone="bad">{error}</Notice>}
      {typeof result === "string" ? (
        <Notice tone="good">{result}</Notice>
      ) : (
        result && (
          <div class="card">
            <Findings items={result} />
          </div>
        )
      )}
      <div class="row end">
        {stored.length > 0 && (
          <Button kind="quiet" onClick={() => saving.run(() => resetting(prefix, reset))}>
            {common.reset}
          </Button>
        )}
        {CHAT_MODELS.includes(prefix) && !isLocal && (
          <>
            <Button disabled={!shown("baseUrl")} busy={trying.busy} onClick={() => trying.run(list)}>
              {say.list}
            </Button>
            <Button
              disabled={!shown("baseUrl") || !shown("model")}
              busy={trying.busy}
              onClick={() => trying.run(async () => setResult(await ask<Of<"finding">>("/servers/test")))}
            >
              {say.test}
            </Button>
          </>
        )}
        <Button submits kind="primary" disabled={!fields.some(isChanged)} busy={saving.busy}>
          {common.save}
        </Button>
      </div>
    </Form>
  );
}
