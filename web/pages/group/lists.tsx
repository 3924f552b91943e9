// Whatever plugins keep for a group. Nothing here knows any plugin.
import { Pencil, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { change, useApi } from "../../lib/api.ts";
import { moment } from "../../lib/format.ts";
import { texts } from "../../lib/locale.ts";
import { useRoute } from "../../lib/route.ts";
import type { Items, Of } from "../../lib/types.ts";
import { common } from "../../lib/words.ts";
import { Button, Form, Input, SearchBox, Switch } from "../../ui/controls.tsx";
import { confirmed, toast, useAction } from "../../ui/feedback.tsx";
import { Badge, Card, Notice, Page, Tabs } from "../../ui/layout.tsx";
import { Empty, Loaded, Pager, useOffset } from "../../ui/states.tsx";
import { Uploader } from "../../ui/uploader.tsx";

type List = Of<"list">;

const QUOTED_CHARS = 200;

const say = texts({
  en: { ask: "Delete this for good?", deleted: "Deleted.", nothing: "There is nothing here yet.", text: "Text" },
  "zh-CN": { ask: "永久删除这一项？", deleted: "已删除。", nothing: "这里还没有内容。", text: "内容" },
});

function Item({ path: listPath, can, item }: { path: string; can: List["can"]; item: Of<"listItem"> }): JSX.Element {
  const { id, title, text, by, at, tags = [], on, fixed } = item;
  const [draft, setDraft] = useState<string>();
  const { busy, run } = useAction();
  const box = useRef<HTMLDivElement>(null);
  const [isEditing, wasEditing] = [draft !== undefined, useRef(false)];
  // The focus goes into the text, and afterwards back to the button that opened it.
  useLayoutEffect(() => {
    if (isEditing || wasEditing.current) box.current?.querySelector<HTMLElement>("textarea, button")?.focus();
    wasEditing.current = isEditing;
  }, [isEditing]);
  const path = `${listPath}/${encodeURIComponent(id)}`;
  const name = [...(title ?? text)].slice(0, QUOTED_CHARS).join("");
  const remove = async (): Promise<unknown> =>
    (await confirmed({ title: say.ask, text: name, verb: common.remove })) &&
    run(() => change("DELETE", path), say.deleted);
  const save = async (): Promise<unknown> =>
    (await run(() => change("PATCH", path, { text: draft }), common.saved)) && setDraft(undefined);
  if (draft !== undefined)
    return (
      <Form class="item editing" onSubmit={save}>
        <div ref={box}>
          <Input label={say.text} hidesLabel kind="long" value={draft} onInput={setDraft} required />
        </div>
        <div class="row end">
          <Button onClick={() => setDraft(undefined)}>{common.cancel}</Button>
          <Button submits kind="primary" busy={busy}>
            {common.save}
          </Button>
        </div>
      </Form>
    );
  const facts = [by, at && moment(at)].filter(Boolean).join(" · ");
  return (
    <div class="item" ref={box}>
      <div>
        {title && <p class="strong prose">{title}</p>}
        <p class="prose">{text}</p>
        {(facts || tags.length > 0) && (
          <p class="row muted small">
            {facts && <span class="prose">{facts}</span>}
            {tags.map((tag) => (
              <Badge key={tag}>{tag}</Badge>
            ))}
          </p>
        )}
      </div>
      {can.toggle && on !== undefined && (
        <Switch label={name} on={on} onChange={(wanted) => run(() => change("PATCH", path, { on: wanted }))} />
      )}
      {can.edit && !fixed && (
        <Button kind="quiet" label={`${common.edit}: ${name}`} onClick={() => setDraft(text)}>
          <Pencil size={16} />
        </Button>
      )}
      {can.remove && !fixed && (
        <Button kind="quiet" label={`${common.remove}: ${name}`} onClick={remove}>
          <Trash2 size={16} />
        </Button>
      )}
    </div>
  );
}

function Adder({ path, label }: { path: string; label: string }): JSX.Element {
  const [text, setText] = useState("");
  const { busy, error, run } = useAction({ inPlace: true });
  const add = (): Promise<boolean> =>
    run(async () => {
      toast((await change<{ done: string }>("POST", path, { text })).done);
      setText("");
    });
  return (
    <>
      <Form class="inline-form" onSubmit={add}>
        <Input label={label} value={text} onInput={setText} required />
        <Button submits kind="primary" busy={busy}>
          {common.save}
        </Button>
      </Form>
      {error && <Notice tone="bad">{error}</Notice>}
    </>
  );
}

function ListView({ path, list }: { path: string; list: List }): JSX.Element {
  const [search, offset] = [useRoute().query.get("search") ?? "", useOffset()];
  const items = useApi<Items<Of<"listItem">>>(
    list.can.read ? path : undefined,
    { search, offset },
    { revalidateOnFocus: false },
  );
  return (
    <>
      {list.hint && <p class="muted prose">{list.hint}</p>}
      {(list.add || list.upload) && (
        <Card>
          <div class="stack">
            {list.upload && <Uploader path={`${path}/files`} {...list.upload} />}
            {list.add && <Adder path={path} label={list.add} />}
          </div>
        </Card>
      )}
      {list.search && <SearchBox label={list.search} />}
      {list.can.read && (
        <Loaded from={items}>
          {({ items: shown, next }) => (
            <>
              <Card flush>
                {shown.map((item) => (
                  <Item key={item.id} path={path} can={list.can} item={item} />
                ))}
                {!shown.length && <Empty>{search ? common.noMatch : (list.empty ?? say.nothing)}</Empty>}
              </Card>
              <Pager offset={offset} next={next} />
            </>
          )}
        </Loaded>
      )}
    </>
  );
}

export function ListsPage({
  base,
  lists,
  address,
  tab,
}: {
  base: string;
  lists: List[];
  address: string;
  tab?: string;
}): JSX.Element {
  const list = lists.find(({ name }) => name === tab) ?? (lists[0] as List);
  const tabs = lists.map(({ name, title }) => ({ href: `${address}/${name}`, title, isCurrent: name === list.name }));
  return (
    <Page title={list.page.title}>
      {lists.length > 1 && <Tabs label={list.page.title} items={tabs} />}
      <ListView key={list.name} path={`${base}/lists/${encodeURIComponent(list.name)}`} list={list} />
    </Page>
  );
}
