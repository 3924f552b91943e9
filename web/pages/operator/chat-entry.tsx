import { Check, FileDown, LoaderCircle } from "lucide-preact";
import { type ComponentChildren, h, type JSX } from "preact";
import { apiUrl, fetchJson } from "../../lib/api.ts";
import { fileSize } from "../../lib/format.ts";
import { texts } from "../../lib/locale.ts";
import type { Of } from "../../lib/types.ts";
import { Button } from "../../ui/controls.tsx";
import { toast, useAction } from "../../ui/feedback.tsx";

type Entry = Of<"chatEntry">;
type Entity = NonNullable<Entry["content"]>["entities"][number];

const TAGS: Record<string, string> = {
  bold: "strong",
  italic: "em",
  strikethrough: "s",
  code: "code",
  pre: "pre",
  blockquote: "blockquote",
};
const EXTERNAL = { target: "_blank", rel: "noreferrer noopener" };

const say = texts({ en: { done: "Done", running: "Running" }, "zh-CN": { done: "已完成", running: "运行中" } });

function isWebAddress(url = ""): boolean {
  return /^https?:\/\//i.test(url);
}

/** The words are always text nodes. Only the ranges beside them, which the bot has worked out, make elements. */
function formatted(text: string, outerFirst: Entity[], from: number, to: number): ComponentChildren[] {
  const nodes: ComponentChildren[] = [];
  let at = from;
  for (let entity = outerFirst[0]; entity && entity.offset < to; entity = outerFirst[0]) {
    outerFirst.shift();
    const [start, end] = [Math.max(at, entity.offset), Math.min(to, entity.offset + entity.length)];
    const inside = formatted(text, outerFirst, start, end);
    nodes.push(
      text.slice(at, start),
      isWebAddress(entity.url) ? (
        <a href={entity.url} {...EXTERNAL}>
          {inside}
        </a>
      ) : (
        h(TAGS[entity.type] ?? "span", {}, inside)
      ),
    );
    at = Math.max(at, end);
  }
  return [...nodes, text.slice(at, to)];
}

function Keyboard({ id, keyboard = [] }: Entry): JSX.Element {
  const { run } = useAction();
  const press = (data: string | undefined): Promise<boolean> =>
    run(async () => {
      const answer = await fetchJson<{ toast?: string }>("POST", apiUrl("/chat/presses"), { id, data });
      if (answer.toast) toast(answer.toast);
    });
  return (
    <>
      {keyboard.map((row) => (
        <div class="keyboard" key={row[0]?.data ?? row[0]?.url}>
          {row.map(({ label, data, url }) =>
            isWebAddress(url) ? (
              <a key={url} class="button" href={url} {...EXTERNAL}>
                {label}
              </a>
            ) : (
              <Button key={data} onClick={() => press(data)}>
                {label}
              </Button>
            ),
          )}
        </div>
      ))}
    </>
  );
}

export function ChatEntry(entry: Entry): JSX.Element {
  const { from, content, files = [], tools, isDraft } = entry;
  if (tools)
    return (
      <ul class="tool-calls">
        {tools.map(({ name, detail, done }) => (
          <li key={name + detail} class="row small">
            {done ? (
              <Check size={14} role="img" aria-label={say.done} />
            ) : (
              <LoaderCircle size={14} class="spinning" role="img" aria-label={say.running} />
            )}
            <code>{name}</code>
            <code class="muted cut" title={detail}>
              {detail === "{}" ? "" : detail}
            </code>
          </li>
        ))}
      </ul>
    );
  const entities = [...(content?.entities ?? [])].sort((a, b) => a.offset - b.offset || b.length - a.length);
  return (
    <div class={`bubble ${from} ${isDraft ? "draft" : ""}`}>
      {files.map(({ id, name, size, isPicture }) => {
        const url = apiUrl(`/chat/files/${encodeURIComponent(id)}`);
        return isPicture ? (
          <a key={id} href={url} {...EXTERNAL}>
            <img src={url} alt={name} />
          </a>
        ) : (
          <a key={id} class="button" href={url} download>
            <FileDown size={16} /> <span class="cut">{name}</span> <span class="muted">{fileSize(size)}</span>
          </a>
        );
      })}
      {content?.text && <div class="prose">{formatted(content.text, entities, 0, content.text.length)}</div>}
      <Keyboard {...entry} />
    </div>
  );
}
