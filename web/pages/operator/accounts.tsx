import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { apiUrl, change, fetchJson, useApi } from "../../lib/api.ts";
import { texts } from "../../lib/locale.ts";
import { useRoute } from "../../lib/route.ts";
import type { Items, Of } from "../../lib/types.ts";
import { Button } from "../../ui/controls.tsx";
import { confirmed, useAction } from "../../ui/feedback.tsx";
import { Badge, Card } from "../../ui/layout.tsx";
import { Row } from "../../ui/setting-row.tsx";

type Account = Of<"account">;

const say = texts({
  en: {
    title: "Accounts",
    signedIn: "Signed in",
    wanted: "Needs sign-in",
    signIn: "Sign in",
    signOut: "Sign out",
    shared: "Every chat that gets its tools acts as the account that you sign in with.",
    ask: (name: string) => `Sign out of ${name}?`,
    warning: "Its tools are off until you sign in again.",
  },
  "zh-CN": {
    title: "账号",
    signedIn: "已登录",
    wanted: "需要登录",
    signIn: "登录",
    signOut: "退出登录",
    shared: "能使用其工具的聊天都会以你登录的账号行事。",
    ask: (name) => `退出 ${name}？`,
    warning: "重新登录之前，它的工具将不可用。",
  },
});

function AccountRow({ plugin, name, isSignedIn }: Account): JSX.Element {
  const { busy, run } = useAction();
  async function signIn(): Promise<void> {
    const body = { plugin, name, redirectUrl: new URL("oauth-callback", location.href).href };
    location.assign((await fetchJson<{ url: string }>("POST", apiUrl("/accounts/begin"), body)).url);
  }
  async function signOut(): Promise<void> {
    if (await confirmed({ title: say.ask(name), text: say.warning, verb: say.signOut }))
      await change("POST", "/accounts/sign-out", { plugin, name });
  }
  const verb = isSignedIn ? say.signOut : say.signIn;
  return (
    <Row
      title={
        <>
          {name} <Badge tone={isSignedIn ? "good" : "warn"}>{isSignedIn ? say.signedIn : say.wanted}</Badge>
        </>
      }
      about={say.shared}
    >
      <Button
        kind={isSignedIn ? undefined : "primary"}
        busy={busy}
        label={`${verb}: ${name}`}
        onClick={() => run(isSignedIn ? signOut : signIn)}
      >
        {verb}
      </Button>
    </Row>
  );
}

/** It also finishes a sign-in that the browser has just come back from. */
export function Accounts({ refreshInterval }: { refreshInterval: number }): JSX.Element | null {
  const items = useApi<Items<Account>>("/accounts", {}, { refreshInterval }).data?.items ?? [];
  const { query } = useRoute();
  const { run } = useAction();
  useEffect(() => {
    if (!query.has("state")) return;
    history.replaceState(null, "", "#/plugins");
    void run(() => change("POST", "/accounts/finish", Object.fromEntries(query)), say.signedIn);
  }, []);
  if (!items.length) return null;
  return (
    <Card title={say.title} flush>
      {items.map((account) => (
        <AccountRow key={`${account.plugin} ${account.name}`} {...account} />
      ))}
    </Card>
  );
}
