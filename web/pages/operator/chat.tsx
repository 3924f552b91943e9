import { Paperclip, SendHorizontal, Square, Trash2, X } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { apiUrl, fetchJson } from "../../lib/api.ts";
import { fileSize } from "../../lib/format.ts";
import { texts } from "../../lib/locale.ts";
import type { Of } from "../../lib/types.ts";
import { common } from "../../lib/words.ts";
import { Button, Form } from "../../ui/controls.tsx";
import { confirmed, useAction } from "../../ui/feedback.tsx";
import { Notice, Page } from "../../ui/layout.tsx";
import { Empty, Loading } from "../../ui/states.tsx";
import { ChatEntry } from "./chat-entry.tsx";

const MAX_FILE_BYTES = 20 * 2 ** 20;
const RETRY_AFTER = 3000;
/** A reader who has scrolled further up than this is left where they are. */
const NEAR_THE_END = 120;

const say = texts({
  en: {
    title: "Chat",
    about: "A private chat with the bot, which all operators share.",
    hello: "Ask something, attach a file, or send /help.",
    message: "Message",
    send: "Send",
    stop: "Stop",
    attach: "Attach files",
    clear: "Erase",
    ask: "Erase this chat?",
    warning: "Its messages, files and memories go for good.",
    tooLarge: (name: string) => `${name} is over the limit of ${fileSize(MAX_FILE_BYTES)}.`,
    thinking: "Thinking…",
  },
  "zh-CN": {
    title: "聊天",
    about: "与机器人的私聊，所有运营者共用。",
    hello: "提个问题、发个文件，或发送 /help。",
    message: "消息",
    send: "发送",
    stop: "停止",
    attach: "添加文件",
    clear: "清空",
    ask: "清空这个聊天？",
    warning: "其中的消息、文件和记忆都会被永久删除。",
    tooLarge: (name) => `${name} 超过了 ${fileSize(MAX_FILE_BYTES)} 的上限。`,
    thinking: "思考中…",
  },
});

export const { title } = say;

/** Each request is answered when the chat has changed. */
function useChat(): { items?: Of<"chatEntry">[]; error?: string } {
  const [state, setState] = useState<{ items?: Of<"chatEntry">[]; error?: string }>({});
  useEffect(() => {
    const leaving = new AbortController();
    async function follow(version?: string): Promise<void> {
      try {
        const page = await fetchJson<Of<"chatPage">>("GET", apiUrl("/chat", { version }), undefined, leaving.signal);
        setState({ items: page.items });
        void follow(page.version);
      } catch (error) {
        if (leaving.signal.aborted) return;
        setState((before) => ({ ...before, error: (error as Error).message }));
        setTimeout(follow, RETRY_AFTER);
      }
    }
    void follow();
    return () => leaving.abort();
  }, []);
  return state;
}

async function uploaded(file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES) throw new Error(say.tooLarge(file.name));
  return (await fetchJson<{ id: string }>("POST", apiUrl("/chat/files", { name: file.name }), file)).id;
}

function Composer({ isAnswering }: { isAnswering: boolean }): JSX.Element {
  const [[text, setText], [files, setFiles]] = [useState(""), useState<File[]>([])];
  const picker = useRef<HTMLInputElement>(null);
  const { busy, run } = useAction();
  const post = (body: object): Promise<void> => fetchJson("POST", apiUrl("/chat"), body);
  const attach = (more: FileList | null | undefined): void => setFiles([...files, ...(more ?? [])]);
  async function send(): Promise<void> {
    if (busy || !(text.trim() || files.length)) return;
    setText("");
    if (await run(async () => post({ text, files: await Promise.all(files.map(uploaded)) })))
      setFiles((since) => since.filter((file) => !files.includes(file)));
    else setText((since) => text + since);
  }
  const onKeyDown = (event: KeyboardEvent): void => {
    // Enter also ends the composing of a Chinese word, which Safari tells only by this code.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    void send();
  };
  return (
    <Form class="composer" onSubmit={send}>
      {files.length > 0 && (
        <div class="row attached">
          {files.map((file) => (
            <Button
              key={file.name}
              label={`${common.remove}: ${file.name}`}
              onClick={() => setFiles(files.filter((other) => other !== file))}
            >
              <span class="cut">{file.name}</span> <X size={14} />
            </Button>
          ))}
        </div>
      )}
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onInput={({ currentTarget }) => {
          attach(currentTarget.files);
          currentTarget.value = "";
        }}
      />
      <Button kind="quiet" label={say.attach} onClick={() => picker.current?.click()}>
        <Paperclip size={18} />
      </Button>
      <textarea
        aria-label={say.message}
        placeholder={say.message}
        rows={Math.min(6, text.split("\n").length)}
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
        onKeyDown={onKeyDown}
        onPaste={({ clipboardData }) => attach(clipboardData?.files)}
      />
      {isAnswering && (
        <Button label={say.stop} onClick={() => run(() => post({ text: "/stop" }))}>
          <Square size={16} />
        </Button>
      )}
      <Button submits kind="primary" busy={busy} label={say.send}>
        <SendHorizontal size={18} />
      </Button>
    </Form>
  );
}

export function View(): JSX.Element {
  const { items, error } = useChat();
  const { run } = useAction();
  const list = useRef<HTMLDivElement>(null);
  const followsEnd = useRef(true);
  const last = items?.at(-1);
  const toEnd = (): void => void (followsEnd.current && list.current?.scrollTo(0, list.current.scrollHeight));
  useLayoutEffect(() => {
    followsEnd.current ||= last?.from === "you";
    toEnd();
  }, [items]);
  const onScroll = ({ currentTarget: box }: JSX.TargetedEvent<HTMLDivElement>): void => {
    followsEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_THE_END;
  };
  const clear = async (): Promise<unknown> =>
    (await confirmed({ title: say.ask, text: say.warning, verb: say.clear })) &&
    run(() => fetchJson("DELETE", apiUrl("/chat")));
  const isWaiting = last?.from === "you" || last?.tools?.every(({ done }) => done);
  const isAnswering = Boolean(isWaiting || last?.isDraft || last?.tools);
  return (
    <Page
      title={title}
      about={say.about}
      actions={
        // An answer under way would outlive the erasure.
        <Button kind="quiet" disabled={isAnswering} onClick={clear}>
          <Trash2 size={16} /> {say.clear}
        </Button>
      }
    >
      {error && <Notice tone="bad">{error}</Notice>}
      <div class="card chat">
        <div
          ref={list}
          class="chat-list"
          role="log"
          aria-label={title}
          aria-busy={last?.isDraft}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which a keyboard must be able to do
          tabIndex={0}
          onScroll={onScroll}
          onLoadCapture={toEnd}
        >
          {items ? items.map((entry) => <ChatEntry key={entry.id} {...entry} />) : !error && <Loading />}
          {items?.length === 0 && <Empty>{say.hello}</Empty>}
          {isWaiting && <p class="muted small">{say.thinking}</p>}
        </div>
        <Composer isAnswering={isAnswering} />
      </div>
    </Page>
  );
}
