import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { apiUrl, fetchJson, useApi } from "../lib/api.ts";
import { texts } from "../lib/locale.ts";
import { useHash } from "../lib/route.ts";
import type { Of } from "../lib/types.ts";
import { Feedback } from "../ui/feedback.tsx";
import { Loading } from "../ui/states.tsx";
import { Router } from "./router.tsx";
import { SignedOut } from "./signed-out.tsx";

const say = texts({
  en: {
    noCookie:
      "The browser did not keep the sign-in. Allow cookies for this address, check that no proxy drops them, and open a new link.",
  },
  "zh-CN": { noCookie: "浏览器没有保存登录状态。请允许这个地址使用 Cookie，确认代理没有丢弃它，然后打开一个新链接。" },
});

/** Loads the page anew once signed in, so that nothing of an earlier session stays on show. */
async function signIn(code: string): Promise<void> {
  history.replaceState(null, "", "#/");
  await fetchJson("POST", apiUrl("/session"), { code });
  if (!(await fetchJson("GET", apiUrl("/session")))) throw new Error(say.noCookie);
  location.reload();
}

function Session(): JSX.Element {
  const { data: me, error } = useApi<Of<"me"> | null>("/session");
  // A failure to ask again is for the page to show. Only a refusal ends the session here.
  const isRefused = error && (me === undefined || ["not_admin", "not_operator"].includes(error.reason));
  if (isRefused || me === null) return <SignedOut problem={error?.message} />;
  return me ? (
    <Router me={me} />
  ) : (
    <main class="alone">
      <Loading />
    </main>
  );
}

export function App(): JSX.Element {
  const [code] = useState(/^#code=([\w-]*)/.exec(location.hash)?.[1]);
  const [problem, setProblem] = useState<string>();
  const hash = useHash();
  useEffect(() => {
    if (code !== undefined) signIn(code).catch((error: Error) => setProblem(error.message));
  }, []);
  // A link that is opened in a tab which already shows the console changes only the hash.
  useEffect(() => {
    if (/^#code=/.test(location.hash)) location.reload();
  }, [hash]);
  if (problem) return <SignedOut problem={problem} mayBeSignedIn />;
  return (
    <>
      {code !== undefined ? (
        <main class="alone">
          <Loading />
        </main>
      ) : (
        <Session />
      )}
      <Feedback />
    </>
  );
}
