import type { JSX } from "preact";
import { change, useApi } from "../../lib/api.ts";
import { texts } from "../../lib/locale.ts";
import type { Items, Of } from "../../lib/types.ts";
import { common } from "../../lib/words.ts";
import { Switch } from "../../ui/controls.tsx";
import { confirmed, toast, useAction } from "../../ui/feedback.tsx";
import { Card, Page } from "../../ui/layout.tsx";
import { Editor, Row, resetting } from "../../ui/setting-row.tsx";
import { Loaded } from "../../ui/states.tsx";
import type { GroupProps } from "./props.ts";

const say = texts({
  en: { title: "Settings", about: "How the bot behaves in this group. Each is saved by itself.", general: "General" },
  "zh-CN": { title: "设置", about: "机器人在本群的行为。每一项单独保存。", general: "基本" },
});

export const { title } = say;

function Setting({ base, setting }: { base: string; setting: Of<"groupSetting"> }): JSX.Element {
  const { key, label, hint, warning, kind, value, isDefault, placeholder, choices } = setting;
  const { run } = useAction();
  const path = `${base}/settings/${key}`;
  async function save(body: object): Promise<void> {
    if (warning && !(await confirmed({ title: label, text: warning, verb: common.save }))) return;
    await change("PUT", path, body);
    toast(common.saved);
  }
  return (
    <Row title={label} about={hint} wide={kind === "long"}>
      {kind === "flag" ? (
        <Switch label={label} on={value === true} onChange={(on) => run(() => save({ value: on }))} />
      ) : (
        <Editor
          label={label}
          kind={kind === "choice" ? undefined : kind}
          value={String(value)}
          placeholder={placeholder}
          choices={choices?.map((name, index) => [String(index), name])}
          save={(typed) => save(choices ? { choice: Number(typed) } : { value: typed })}
          reset={isDefault ? undefined : () => resetting(label, () => change("PUT", path, { value: null }))}
        />
      )}
    </Row>
  );
}

export function View({ base }: GroupProps): JSX.Element {
  return (
    <Page title={title} about={say.about}>
      <Loaded from={useApi<Items<Of<"groupSetting">>>(`${base}/settings`)}>
        {({ items }) =>
          [...new Set(items.map(({ section }) => section))].map((section) => (
            <Card key={section} title={section || say.general} flush>
              {items
                .filter((one) => one.section === section)
                .map((setting) => (
                  <Setting key={setting.key} base={base} setting={setting} />
                ))}
            </Card>
          ))
        }
      </Loaded>
    </Page>
  );
}
