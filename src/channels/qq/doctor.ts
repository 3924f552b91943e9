import type { Finding } from "../../api/finding.ts";
import type { PlatformAccess } from "../../api/platform.ts";
import { describeError, SetupError } from "../../lib/errors.ts";
import { SECOND } from "../../lib/time.ts";
import { Account, LOGIN_FIX } from "./account.ts";
import { TOKEN_FIX } from "./link.ts";

const REACH_FIX =
  "Log the QQ account in, switch on a WebSocket server (not a client) in the OneBot program, and set ONEBOT_URL to it.";

function findingsOf({ me, program, isOnline, flavour }: Account, { token }: PlatformAccess): Finding[] {
  const findings: Finding[] = [
    isOnline
      ? { name: "account", status: "ok", detail: `${me.name} (qq:${me.id}), on ${program}` }
      : { name: "account", status: "fail", detail: `qq:${me.id} is offline`, fix: LOGIN_FIX },
  ];
  if (!token) {
    const detail = "there is none, so whoever reaches the OneBot program controls the account";
    findings.push({ name: "token", status: "warn", detail, fix: `Give that server a token. ${TOKEN_FIX}` });
  }
  if (flavour === "lagrange") {
    const detail = "Lagrange sends no documents, converts no recordings, and its OneBot branch has ended";
    findings.push({ name: "program", status: "warn", detail, fix: "Use NapCat or LLOneBot." });
  }
  return findings;
}

/** A OneBot program takes several connections, and gives each all events. */
export async function examine(access: PlatformAccess): Promise<Finding[]> {
  try {
    const account = await Account.open(access, AbortSignal.timeout(15 * SECOND));
    account.link.close();
    return findingsOf(account, access);
  } catch (error) {
    return error instanceof SetupError
      ? [{ name: "token", status: "fail", detail: "the OneBot program refuses it", fix: TOKEN_FIX }]
      : [{ name: "connection", status: "fail", detail: describeError(error), fix: REACH_FIX }];
  }
}
