import type { JSX } from "preact";
import { texts } from "../lib/locale.ts";
import type { Of } from "../lib/types.ts";
import { Badge, type Tone } from "./layout.tsx";

type Finding = Of<"finding">;

const TONES: Record<Finding["status"], Tone> = { ok: "good", warn: "warn", fail: "bad", skip: "plain" };

const say = texts({
  en: { ok: "OK", warn: "Warning", fail: "Failing", skip: "Off" },
  "zh-CN": { ok: "正常", warn: "警告", fail: "故障", skip: "未启用" },
});

/** `mark` stands in place of the status's usual word. */
export function Findings({ items }: { items: (Finding & { mark?: string })[] }): JSX.Element {
  return (
    <ul class="findings">
      {items.map(({ name, status, detail, fix, mark }) => (
        <li key={name + detail}>
          <div class="prose">
            <span class="strong">{name}</span>
            <p class="muted small">{detail}</p>
            {fix && <p class="small">→ {fix}</p>}
          </div>
          <Badge tone={TONES[status]}>{mark ?? say[status]}</Badge>
        </li>
      ))}
    </ul>
  );
}
