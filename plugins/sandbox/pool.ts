import { randomUUID } from "node:crypto";
import { type Chat, type Host, MINUTE, SECOND, withDeadline } from "skald-bot/plugin";
import { type Backend, type Sandbox, SandboxDied } from "./backend.ts";
import { type Lease, Leases } from "./leases.ts";

export interface PoolLimits {
  idleMs: number;
  maxLive: number;
}

/** Shipyard may take a minute to start one. */
const CREATE_DEADLINE = 90 * SECOND;
const DESTROY_DEADLINE = MINUTE;
/** A chat that holds its lock for longer is using its sandbox. */
const BUSY_AFTER = SECOND;

/** Gives each chat its sandbox, and takes it away again. */
export class Pool {
  readonly #leases: Leases;
  readonly #holder = randomUUID();

  constructor(
    private readonly host: Pick<Host, "database" | "chat" | "log">,
    private readonly backend: Backend,
    private readonly limits: PoolLimits,
  ) {
    this.#leases = new Leases(host);
  }

  /** The chat's sandbox, with its id, for as long as `work` runs. Call it inside `chat.exclusively`. */
  async lend<Result>(
    chatId: number,
    signal: AbortSignal,
    work: (sandbox: Sandbox, id: string) => Promise<Result>,
  ): Promise<Result> {
    const { sandbox, id } = (await this.#reopen(chatId, signal)) ?? (await this.#create(chatId, signal));
    await this.#leases.change(chatId, this.#renewal());
    return work(sandbox, id).finally(() => this.#leases.change(chatId, this.#renewal()));
  }

  /** Waits for the chat's running call, if any. */
  release(chat: Chat, signal: AbortSignal, when: (lease: Lease) => boolean = () => true): Promise<void> {
    return chat.exclusively(signal, async () => {
      const lease = await this.#leases.of(chat.id);
      if (lease && when(lease)) await this.#end(lease);
    });
  }

  releaseIdle(): Promise<void> {
    return this.#releaseAll(isIdle);
  }

  /** Leaves those that another process has used since, or is using. */
  releaseOwn(): Promise<void> {
    return this.#releaseAll(({ holder }) => holder === this.#holder);
  }

  async #releaseAll(when: (lease: Lease) => boolean): Promise<void> {
    const release = async ({ chat_id }: Lease): Promise<void> => {
      const patience = AbortSignal.timeout(BUSY_AFTER);
      try {
        await this.release(await this.host.chat(chat_id), patience, when);
      } catch (err) {
        if (err !== patience.reason) this.host.log.warn({ chat: chat_id, err }, "could not release a sandbox");
      }
    };
    await Promise.all((await this.#leases.all()).filter(when).map(release));
  }

  #renewal(): Pick<Lease, "holder" | "expires_at"> {
    return { holder: this.#holder, expires_at: Math.round(Date.now() + this.limits.idleMs) };
  }

  async #reopen(chatId: number, signal: AbortSignal): Promise<{ sandbox: Sandbox; id: string } | undefined> {
    const lease = await this.#leases.of(chatId);
    if (!lease) return undefined;
    const id = isIdle(lease) ? null : this.#idOf(lease);
    const sandbox = id && (await this.backend.open(id, signal));
    if (sandbox) return { sandbox, id };
    await this.#end(lease);
    return undefined;
  }

  async #create(chatId: number, signal: AbortSignal): Promise<{ sandbox: Sandbox; id: string }> {
    await this.#claim(chatId);
    // Not the turn's signal: a request dropped halfway would leave a sandbox that nobody knows of.
    const id = await withDeadline(CREATE_DEADLINE, undefined, (bounded) => this.backend.create(bounded)).catch(
      async (error: unknown) => {
        await this.#leases.delete(chatId);
        throw error;
      },
    );
    await this.#leases.change(chatId, { sandbox_id: id });
    const sandbox = await this.backend.open(id, signal);
    if (!sandbox) throw new SandboxDied();
    return { sandbox, id };
  }

  async #claim(chatId: number): Promise<void> {
    const { maxLive } = this.limits;
    const claim = (): Promise<boolean> =>
      this.#leases.claim({ chat_id: chatId, backend: this.backend.name, ...this.#renewal() }, maxLive);
    if (await claim()) return;
    this.host.log.warn({ chat: chatId }, "a chat got no sandbox, since SANDBOX_MAX_LIVE are in use");
    throw new Error("other chats are using all of the bot's sandboxes. Try again in a few minutes.");
  }

  /** Null for a lease of a backend that is no longer configured. */
  #idOf(lease: Lease): string | null {
    return lease.backend === this.backend.name ? lease.sandbox_id : null;
  }

  /** The lease goes even if the backend fails, or the chat could get no other. A service ends its sandboxes in time. */
  async #end(lease: Lease): Promise<void> {
    const id = this.#idOf(lease);
    try {
      if (id) await withDeadline(DESTROY_DEADLINE, undefined, (signal) => this.backend.destroy(id, signal));
    } catch (err) {
      this.host.log.warn({ chat: lease.chat_id, sandbox: id, err }, "could not destroy a sandbox");
    }
    await this.#leases.delete(lease.chat_id);
  }
}

function isIdle(lease: Lease): boolean {
  return lease.expires_at <= Date.now();
}
