import type { JSX } from "preact";
import { useApi } from "../lib/api.ts";
import { texts } from "../lib/locale.ts";
import { Button } from "../ui/controls.tsx";
import { Notice } from "../ui/layout.tsx";
import { Brand, Preferences } from "./frame.tsx";

const say = texts({
  en: {
    title: "Sign in with a link",
    about: "There is no password. The bot gives you a link that works once.",
    admin: "As a group's admin",
    adminHow: ["Send", "in your group, and press Console."],
    operator: "As the operator",
    operatorHow: ["Send", "to the bot in private, or on its machine run"],
    goOn: "Go on with the earlier session",
  },
  "zh-CN": {
    title: "用链接登录",
    about: "不需要密码，机器人会给你一个一次性链接。",
    admin: "我是群管理员",
    adminHow: ["在群里发送", "，再点“控制台”。"],
    operator: "我是运营者",
    operatorHow: ["私聊机器人发送", "，或在它所在的机器上运行"],
    goOn: "继续使用之前的会话",
  },
});

export function SignedOut({ problem, mayBeSignedIn }: { problem?: string; mayBeSignedIn?: boolean }): JSX.Element {
  const { data: earlier } = useApi(mayBeSignedIn ? "/session" : undefined);
  return (
    <main class="alone">
      <div class="card card-body stack">
        <Brand />
        <div>
          <h1>{say.title}</h1>
          <p class="muted">{say.about}</p>
        </div>
        {problem && <Notice tone="bad">{problem}</Notice>}
        {Boolean(earlier) && (
          <Button kind="primary" onClick={() => location.reload()}>
            {say.goOn}
          </Button>
        )}
        <div>
          <h2>{say.admin}</h2>
          <p>
            {say.adminHow[0]} <kbd>/console</kbd> {say.adminHow[1]}
          </p>
        </div>
        <div>
          <h2>{say.operator}</h2>
          <p>
            {say.operatorHow[0]} <kbd>/console</kbd> {say.operatorHow[1]} <kbd>skald console</kbd>
          </p>
        </div>
      </div>
      <div class="row">
        <Preferences />
      </div>
    </main>
  );
}
