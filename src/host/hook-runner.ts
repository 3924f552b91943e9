import type { Background } from "../lib/background.ts";
import type { Logger } from "../lib/log.ts";
import {
  type Bound,
  backoff,
  DeadlineError,
  HOUR,
  MINUTE,
  pause,
  SECOND,
  within,
  withLazyDeadline,
} from "../lib/time.ts";

interface HookRule {
  deadline: number;
  /**
   * What a throw or a passed deadline means. "skip": it is logged, and the hook's part is left out. "retry": the same,
   * after two more tries. "raise": the caller deals with it, as the inbox does by running the job again.
   */
  onFailure: "skip" | "retry" | "raise";
  /** For a hook that only observes: how long its caller waits. The hook itself runs on. */
  holds?: number;
}

const QUICK: HookRule = { deadline: 5 * SECOND, onFailure: "skip" };
const DETACHED: HookRule = { deadline: 15 * MINUTE, onFailure: "skip", holds: 0 };

/** Every way into a plugin's code that can wait. A tool's deadline is its own, and its failure goes to the model. */
export const HOOK_RULES = {
  instructions: QUICK,
  context: QUICK,
  keepResult: QUICK,
  explain: QUICK,
  secrets: QUICK,
  onSetting: QUICK,
  present: { deadline: MINUTE, onFailure: "skip" },
  mask: { deadline: 5 * SECOND, onFailure: "raise" },
  describe: { deadline: 3 * MINUTE, onFailure: "raise" },
  onMessage: DETACHED,
  afterTurn: DETACHED,
  onConnect: DETACHED,
  onJoin: { ...DETACHED, holds: 5 * SECOND },
  onEdit: { deadline: MINUTE, onFailure: "retry", holds: 5 * SECOND },
  onErase: { deadline: 10 * MINUTE, onFailure: "retry", holds: 5 * SECOND },
  onTimer: { deadline: 2 * HOUR, onFailure: "raise" },
  backgroundTimer: { deadline: 10 * MINUTE, onFailure: "raise" },
  command: { deadline: 10 * MINUTE, onFailure: "raise" },
  longCommand: { deadline: 2 * HOUR, onFailure: "raise" },
  button: { deadline: 2 * MINUTE, onFailure: "raise" },
  list: { deadline: 2 * MINUTE, onFailure: "raise" },
  upload: { deadline: 2 * HOUR, onFailure: "raise" },
  keyCheck: { deadline: MINUTE, onFailure: "raise" },
  account: { deadline: MINUTE, onFailure: "raise" },
  doctor: { deadline: 2 * MINUTE, onFailure: "raise" },
  setup: { deadline: 5 * MINUTE, onFailure: "raise" },
  start: { deadline: MINUTE, onFailure: "raise" },
  onConfig: { deadline: 10 * SECOND, onFailure: "skip" },
  onPluginStart: QUICK,
  stop: { deadline: 10 * SECOND, onFailure: "skip" },
} as const satisfies Record<string, HookRule>;

export type HookName = keyof typeof HOOK_RULES;
type Raising = { [Name in HookName]: (typeof HOOK_RULES)[Name]["onFailure"] extends "raise" ? Name : never }[HookName];
type Outcome<Name extends HookName, Result> = Promise<Awaited<Result> | (Name extends Raising ? never : undefined)>;

const TRIES = 3;

/** Runs plugins' code by the rules above. */
export class HookRunner {
  constructor(
    private readonly log: Logger,
    private readonly background: Background,
  ) {}

  /** The hook's signal aborts at its deadline, or with `parent`. */
  call<Name extends HookName, Result>(
    name: Name,
    owner: string,
    parent: AbortSignal | undefined,
    hook: (signal: AbortSignal) => Result,
  ): Outcome<Name, Result> {
    return this.callLazily(name, owner, parent, ({ signal }) => hook(signal));
  }

  /** The same for the hooks of every turn, most of which never read their signal. */
  callLazily<Name extends HookName, Result>(
    name: Name,
    owner: string,
    parent: AbortSignal | undefined,
    hook: (bound: Bound) => Result,
  ): Outcome<Name, Result> {
    const attempt = () => withLazyDeadline(HOOK_RULES[name].deadline, parent, hook);
    return this.#apply(name, owner, attempt, parent) as Outcome<Name, Result>;
  }

  /** For a hook that takes no signal. True if it succeeded. */
  async notify(name: Exclude<HookName, Raising>, owner: string, hook: () => unknown): Promise<boolean> {
    return (await this.#apply(name, owner, () => within(HOOK_RULES[name].deadline, hook()).then(() => true))) ?? false;
  }

  /** For a hook that nothing waits for. One that returns at once costs no promise, as most calls of `onMessage` do. */
  detach(name: "onMessage" | "onConnect", owner: string, hook: () => unknown): void {
    try {
      const running = hook();
      if (running) this.background.run(name, () => this.notify(name, owner, () => running));
    } catch (err) {
      this.#failed(name, owner, err);
    }
  }

  /** For a hook that cannot wait. Undefined if it throws. */
  callNow<Result>(name: string, owner: string, hook: () => Result): Result | undefined {
    try {
      const result = hook();
      // Left alone, the rejection of one that is async by mistake would end the process.
      if (result instanceof Promise) result.catch((err: unknown) => this.#failed(name, owner, err));
      return result;
    } catch (err) {
      return this.#failed(name, owner, err);
    }
  }

  /** Lets observers run on, and waits for them as long as their rule says. Undefined if they took longer. */
  async observe<Result>(name: HookName, calls: Promise<Result>): Promise<Result | undefined> {
    const { holds }: HookRule = HOOK_RULES[name];
    this.background.run(name, () => calls);
    return holds ? within(holds, calls).catch(() => undefined) : undefined;
  }

  async #apply<Result>(
    name: HookName,
    owner: string,
    attempt: () => Promise<Result>,
    parent?: AbortSignal,
  ): Promise<Result | undefined> {
    const { onFailure }: HookRule = HOOK_RULES[name];
    for (let tries = 1; ; tries++) {
      try {
        return await attempt();
      } catch (err) {
        if (onFailure === "raise") throw err;
        if (parent?.aborted) return undefined;
        this.#failed(name, owner, err);
        // One that has passed its deadline may still be running.
        if (onFailure === "skip" || tries === TRIES || err instanceof DeadlineError) return undefined;
        await pause(backoff(tries - 1, 300, SECOND));
      }
    }
  }

  #failed(name: string, owner: string, err: unknown): undefined {
    this.log.warn({ plugin: owner, err }, `${owner}.${name} failed`);
  }
}
