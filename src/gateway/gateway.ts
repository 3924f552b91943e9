import type { Channel, Rate, Routes } from "../api/channel.ts";
import { isHashed } from "../api/ids.ts";
import { SetupError } from "../lib/errors.ts";
import type { Logger } from "../lib/log.ts";
import type { MasterKey } from "../lib/master-key.ts";
import { MINUTE, SECOND, within } from "../lib/time.ts";
import { SealedState } from "../store/channel-state.ts";
import type { Store } from "../store/index.ts";
import { Identities, NATIVE_NUMBERING } from "./ids.ts";
import type { ChannelProfile } from "./port.ts";
import { Port, UNKNOWN_BOT } from "./port.ts";
import type { GatewayListener } from "./receiver.ts";
import { Receiver } from "./receiver.ts";

const NO_RATE: Rate = { count: 0, ms: MINUTE };

/** For a chat on a channel that another process runs: what is stored for it must suit any platform. */
const ELSEWHERE: ChannelProfile = {
  bot: UNKNOWN_BOT,
  limits: { textChars: 2000, textEntities: 100, fileBytes: 50 * 2 ** 20, chatRate: NO_RATE, overallRate: NO_RATE },
  solo: false,
  scripted: false,
  can: (capability) => capability === "buttons" || capability === "edit",
  privateLink: () => undefined,
  messageLink: async () => undefined,
  idOfPerson: async () => undefined,
};

export interface GatewayNeeds {
  store: Store;
  masterKey: MasterKey;
  log: Logger;
  channels: Channel[];
  /** The channels whose ids are kept as numbers, and which of them a bare number belongs to. */
  native: { names: readonly string[]; channelOf(id: number): string };
}

/** The channels of this process. Above it ids are numbers, and a channel's name is only a key. */
export class Gateway {
  readonly identities: Identities;
  readonly #ports = new Map<string, Port>();
  readonly #receivers = new Map<string, Receiver>();

  constructor(private readonly needs: GatewayNeeds) {
    const { store, channels, native } = needs;
    this.identities = new Identities(store.identities);
    for (const channel of channels) {
      const { name } = channel;
      const log = needs.log.child({ channel: name });
      const port = new Port(
        channel,
        native.names.includes(name) ? NATIVE_NUMBERING : this.identities.numberingOf(name),
        new SealedState(store, needs.masterKey, name),
        log,
      );
      this.#ports.set(name, port);
      this.#receivers.set(name, new Receiver(port, store, log));
    }
  }

  has(channel: string): boolean {
    return this.#ports.has(channel);
  }

  port(channel: string): Port {
    const port = this.#ports.get(channel);
    if (!port) throw new Error(`The channel ${channel} does not run here.`);
    return port;
  }

  profile(channel: string): ChannelProfile {
    return this.#ports.get(channel) ?? ELSEWHERE;
  }

  /** The channel of a person or a chat. Empty for one that has never been seen. */
  async channelOf(id: number): Promise<string> {
    if (!isHashed(id)) return this.needs.native.channelOf(id);
    return (await this.identities.refOf(id))?.split(":")[0] ?? "";
  }

  get routes(): Routes[] {
    return [...this.#ports.values()].flatMap(({ channel }) => channel.can.routes ?? []);
  }

  /** Runs every channel until the signal aborts or all have ended. One that is set up wrong stops no other. */
  async run(listener: GatewayListener, signal: AbortSignal): Promise<void> {
    const failures: SetupError[] = [];
    const runOne = ([channel, receiver]: [string, Receiver]): Promise<void> =>
      receiver.run(listener, signal).catch((err: SetupError) => {
        failures.push(err);
        if (failures.length < this.#receivers.size)
          this.needs.log.error({ channel, err }, "the channel is out of service");
      });
    await Promise.all([...this.#receivers].map(runOne));
    if (failures.length && !signal.aborted) throw new SetupError(failures.map(({ message }) => message).join("\n"));
  }

  /** Whether each channel's events arrive, by its name. */
  async health(): Promise<Record<string, boolean>> {
    const ask = async ([name, receiver]: [string, Receiver]) =>
      [name, await within(3 * SECOND, receiver.isHealthy()).catch(() => false)] as const;
    return Object.fromEntries(await Promise.all([...this.#receivers].map(ask)));
  }
}
