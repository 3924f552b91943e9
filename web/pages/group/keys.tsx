import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { change, useApi } from "../../lib/api.ts";
import { texts } from "../../lib/locale.ts";
import type { Items, Of } from "../../lib/types.ts";
import { common } from "../../lib/words.ts";
import { Button, Form, Input } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { endpointWords, PROTOCOLS } from "../../ui/endpoint-words.ts";
import { confirmed, useAction } from "../../ui/feedback.tsx";
import { Badge, Card, Notice, Page } from "../../ui/layout.tsx";
import { Row } from "../../ui/setting-row.tsx";
import { Loaded } from "../../ui/states.tsx";
import type { GroupProps } from "./props.ts";

type Slot = Of<"keySlot">;

const KINDS = { baseUrl: "url", apiKey: "secret", model: "text" } as const;

const say = texts({
  en: {
    title: "Keys",
    about:
      "Bring keys of your own, and the group no longer uses the operator's. A key is stored encrypted, and never shown again.",
    own: "Own key",
    unset: "The group has none of its own.",
    set: "Set",
    replace: "Replace",
    check: "Check and save",
    seesTalk: "Whoever runs that server sees what is sent to it. For a server that needs no key, give any word.",
    ask: (what: string) => `Delete the key: ${what}?`,
    warning: "The operator's key holds again, where there is one for this group.",
  },
  "zh-CN": {
    title: "密钥",
    about: "使用自己的密钥后，本群就不再使用运营者的。密钥加密保存，不会再次显示。",
    own: "自有密钥",
    unset: "本群没有设置自己的密钥。",
    set: "设置",
    replace: "更换",
    check: "检查并保存",
    seesTalk: "该服务器的运营方能看到发给它的内容。不需要密钥的服务器，随便填一个词即可。",
    ask: (what) => `删除密钥：${what}？`,
    warning: "之后将重新使用运营者的密钥（如果本群可用）。",
  },
});

export const { title } = say;

function Entry({ path, slot, onClose }: { path: string; slot: Slot; onClose(): void }): JSX.Element {
  const [typed, setTyped] = useState<Record<string, string>>({ provider: "openai_compatible" });
  const { busy, error, run } = useAction({ inPlace: true });
  const bound = (field: string) => ({
    value: typed[field] ?? "",
    onInput: (value: string) => setTyped((all) => ({ ...all, [field]: value })),
  });
  const submit = async (): Promise<unknown> => (await run(() => change("PUT", path, typed), common.saved)) && onClose();
  return (
    <Dialog title={slot.label} onClose={onClose}>
      <Form onSubmit={submit}>
        {slot.hasProtocol && <Input label={endpointWords.provider} choices={PROTOCOLS} {...bound("provider")} />}
        {slot.fields.map((field) => (
          <Input key={field} label={endpointWords[field]} kind={KINDS[field]} required {...bound(field)} />
        ))}
        {slot.fields.includes("baseUrl") && <p class="muted small">{say.seesTalk}</p>}
        {slot.warning && <Notice tone="warn">{slot.warning}</Notice>}
        {error && <Notice tone="bad">{error}</Notice>}
        <div class="row end">
          <Button onClick={onClose}>{common.cancel}</Button>
          <Button submits kind="primary" busy={busy}>
            {slot.isChecked ? say.check : common.save}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

export function View({ base }: GroupProps): JSX.Element {
  const [open, setOpen] = useState<Slot>();
  const { run } = useAction();
  const pathOf = ({ name }: Slot): string => `${base}/keys/${encodeURIComponent(name)}`;
  const remove = async (slot: Slot): Promise<unknown> =>
    (await confirmed({ title: say.ask(slot.label), text: say.warning, verb: common.remove })) &&
    run(() => change("DELETE", pathOf(slot)));
  return (
    <Page title={title} about={say.about}>
      <Loaded from={useApi<Items<Slot>>(`${base}/keys`)}>
        {({ items }) => (
          <Card flush>
            {items.map((slot) => {
              const { name, label, summary } = slot;
              const verb = summary ? say.replace : say.set;
              return (
                <Row
                  key={name}
                  title={
                    <>
                      {label} {summary && <Badge tone="good">{say.own}</Badge>}
                    </>
                  }
                  about={summary ?? say.unset}
                >
                  {summary && (
                    <Button kind="quiet" label={`${common.remove}: ${label}`} onClick={() => remove(slot)}>
                      {common.remove}
                    </Button>
                  )}
                  <Button label={`${verb}: ${label}`} onClick={() => setOpen(slot)}>
                    {verb}
                  </Button>
                </Row>
              );
            })}
          </Card>
        )}
      </Loaded>
      {open && <Entry path={pathOf(open)} slot={open} onClose={() => setOpen(undefined)} />}
    </Page>
  );
}
