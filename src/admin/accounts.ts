import { randomBytes } from "node:crypto";
import type { Account, Vault } from "../api/accounts.ts";
import type { HookRunner } from "../host/hook-runner.ts";
import type { Owned, Registry } from "../host/registry.ts";
import { describeError } from "../lib/errors.ts";
import type { Logger } from "../lib/log.ts";
import type { MasterKey } from "../lib/master-key.ts";
import { clip } from "../lib/text/clip.ts";
import { defineTexts, type Locale } from "../lib/text/locale.ts";
import { MINUTE } from "../lib/time.ts";
import type { Store } from "../store/index.ts";
import { vaultOf } from "../store/vault.ts";
import { type Actor, type Gate, Refusal } from "./gate.ts";

const TIME_TO_SIGN_IN = 10 * MINUTE;
const ERROR_CHARS = 500;
const BEGUN = "begun";

const words = defineTexts({
  en: { stale: "This sign-in is used, too old or from another browser. Start it again." },
  "zh-CN": { stale: "这次登录已用过、已过期，或来自另一个浏览器。请重新登录。" },
});

export interface AccountId {
  plugin: string;
  name: string;
}

/** An operator, in one browser. A script has no session. */
interface Visitor {
  actor: Actor;
  session?: { id: number };
}

interface Begun extends AccountId {
  state: string;
  sessionId?: number;
  until: number;
  kept: unknown;
}

export interface AccountsNeeds {
  gate: Gate;
  store: Store;
  masterKey: MasterKey;
  registry: Registry;
  runner: HookRunner;
  log: Logger;
}

/** Signs the bot in to the services of its plugins, and out. For operators alone. */
export class AccountsAdmin {
  readonly #vault: Vault;

  constructor(private readonly needs: AccountsNeeds) {
    this.#vault = vaultOf(needs, "skald.accounts");
  }

  #all(): Owned<Account>[] {
    return this.needs.registry.current
      .parts("accounts")
      .flatMap(({ owner, item: accounts }) => accounts.map((item) => ({ owner, item })));
  }

  async #call<Result>(
    { plugin, name }: AccountId,
    step: (account: Account, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const account = this.#all().find(({ owner, item }) => owner === plugin && item.name === name)?.item;
    if (!account) throw new Refusal("not_found");
    return this.needs.runner
      .call("account", plugin, undefined, (signal) => step(account, signal))
      .catch((error: unknown) => {
        throw new Refusal("check_failed", `${name}: ${clip(describeError(error), ERROR_CHARS)}`);
      });
  }

  async list(actor: Actor): Promise<(AccountId & { isSignedIn: boolean })[]> {
    this.needs.gate.asOperator(actor);
    const listed = this.#all().map(async ({ owner: plugin, item: { name } }) => {
      const state = await this.#call({ plugin, name }, (account) => account.state());
      return state === "not needed" ? [] : [{ plugin, name, isSignedIn: state === "signed in" }];
    });
    return (await Promise.all(listed)).flat();
  }

  /** Returns the page to go to. It replaces any sign-in to that account that was left unfinished. */
  async begin({ actor, session }: Visitor, { plugin, name }: AccountId, redirectUrl: string): Promise<string> {
    this.needs.gate.asOperator(actor);
    const state = randomBytes(32).toString("base64url");
    const { url, kept } = await this.#call({ plugin, name }, (account, signal) =>
      account.begin({ redirectUrl, state, signal }),
    );
    // The other site chose it, and a `javascript:` address would run as the operator.
    if (!/^https?:\/\//.test(url)) throw new Refusal("check_failed", `${name}: its sign-in page is no web address`);
    await this.#vault.change<Begun[]>(BEGUN, (all = []) => [
      ...all.filter((one) => one.until > Date.now() && (one.plugin !== plugin || one.name !== name)),
      { plugin, name, state, sessionId: session?.id, until: Date.now() + TIME_TO_SIGN_IN, kept },
    ]);
    return url;
  }

  async finish({ actor, session }: Visitor, query: Record<string, string>, locale: Locale): Promise<void> {
    this.needs.gate.asOperator(actor);
    let begun: Begun | undefined;
    await this.#vault.change<Begun[]>(BEGUN, (all = []) => {
      begun = all.find(({ state, sessionId }) => state === query.state && sessionId === session?.id);
      const rest = all.filter((one) => one !== begun);
      return rest.length ? rest : undefined;
    });
    if (!begun || begun.until < Date.now()) throw new Refusal("invalid", words[locale].stale);
    const { plugin, name, kept } = begun;
    await this.#call(begun, (account, signal) => account.finish(query, kept, signal));
    this.needs.log.info({ by: actor.id, plugin, account: name }, "an account was signed in");
  }

  async signOut(actor: Actor, id: AccountId): Promise<void> {
    this.needs.gate.asOperator(actor);
    await this.#call(id, (account, signal) => account.signOut(signal));
    this.needs.log.info({ by: actor.id, plugin: id.plugin, account: id.name }, "an account was signed out");
  }
}
