import * as fileUpload from "@zag-js/file-upload";
import { normalizeProps, useMachine } from "@zag-js/preact";
import { Upload } from "lucide-preact";
import type { JSX } from "preact";
import { useId, useState } from "preact/hooks";
import { apiUrl, refresh, type UploadProgress, upload } from "../lib/api.ts";
import { fileSize, percent } from "../lib/format.ts";
import { texts } from "../lib/locale.ts";
import type { Of } from "../lib/types.ts";
import { Input } from "./controls.tsx";
import { useAction } from "./feedback.tsx";
import { Notice } from "./layout.tsx";

const say = texts({
  en: {
    drop: (most: string) => `or drop it here. Up to ${most}.`,
    tooLarge: (most: string) => `That file is over the limit of ${most}.`,
    sending: "Sending",
    reading: "Reading; keep this page open",
    options: "For a text file that is not UTF-8",
    encoding: "Its encoding",
  },
  "zh-CN": {
    drop: (most) => `或把文件拖到这里，最大 ${most}。`,
    tooLarge: (most) => `文件超过了 ${most} 的上限。`,
    sending: "正在上传",
    reading: "正在读取，请不要关闭页面",
    options: "如果文本文件不是 UTF-8 编码",
    encoding: "文本编码",
  },
});

export function Uploader({
  path,
  label,
  maxBytes,
  extensions,
  asksEncoding,
}: { path: string } & NonNullable<Of<"list">["upload"]>): JSX.Element {
  const [progress, setProgress] = useState<UploadProgress>({ stage: "sending", share: 0 });
  const [[done, setDone], [encoding, setEncoding]] = [useState(""), useState("")];
  const { busy, error, run } = useAction({ inPlace: true });
  const send = (file: File): Promise<boolean> =>
    run(async () => {
      setDone("");
      setProgress({ stage: "sending", share: 0 });
      if (file.size > maxBytes) throw new Error(say.tooLarge(fileSize(maxBytes)));
      setDone(await upload(apiUrl(path, { name: file.name, encoding }), file, setProgress).finally(refresh));
    });
  const service = useMachine(fileUpload.machine, {
    id: useId(),
    translations: { dropzone: label },
    disabled: busy,
    acceptedFiles: [],
    onFileAccept: ({ files: [file] }) => void (file && send(file)),
  });
  const api = fileUpload.connect(service, normalizeProps);
  return (
    <div {...api.getRootProps()} class="stack">
      <div {...api.getDropzoneProps({ disableClick: true })} class="dropzone">
        <button {...api.getTriggerProps()} class="button">
          <Upload size={16} /> {label}
        </button>
        <span class="muted small">{say.drop(fileSize(maxBytes))}</span>
        <input {...api.getHiddenInputProps()} accept={extensions?.join()} aria-label={label} />
      </div>
      {asksEncoding && (
        <details>
          <summary class="muted small">{say.options}</summary>
          <Input
            label={say.encoding}
            value={encoding}
            onInput={setEncoding}
            suggestions={["gb18030", "big5", "shift_jis", "windows-1252"]}
          />
        </details>
      )}
      {busy && (
        <label class="field">
          <span class="muted small">
            {say[progress.stage]} · {percent(progress.share, 1)}
          </span>
          <progress value={progress.share} />
        </label>
      )}
      {error && <Notice tone="bad">{error}</Notice>}
      {done && <Notice tone="good">{done}</Notice>}
    </div>
  );
}
