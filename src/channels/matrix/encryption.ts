// Whether the bot has keys. What works with them takes much memory, so it loads with the first encrypted room.

import * as z from "zod";
import type { ChannelState } from "../../api/channel.ts";
import type { Logger } from "../../lib/log.ts";
import type { MatrixClient } from "./client.ts";
import { NEW_TOKEN, path, REPLACED } from "./client.ts";
import type { Device } from "./crypto/device.ts";

const NO_DEVICE = `MATRIX_ACCESS_TOKEN belongs to no device, so encrypted rooms cannot be used. ${NEW_TOKEN}`;
const KEYS_LOST =
  "Encrypted rooms are out of order: the device of MATRIX_ACCESS_TOKEN has published keys that this bot does not hold. " +
  `Another program has used the token, or the bot's data was lost or put back from a backup. ${NEW_TOKEN}`;

export interface EncryptionNeeds {
  client: MatrixClient;
  state: ChannelState;
  log: Logger;
  user: string;
  device: string | undefined;
}

const publishedSchema = z.object({
  device_keys: z.record(z.string(), z.record(z.string(), z.object({ keys: z.record(z.string(), z.string()) }))),
  master_keys: z.record(z.string(), z.unknown()).optional(),
});

/** The signing key of each device of a user's, and whether the user has an identity that signs devices. */
export async function publishedKeys(
  client: MatrixClient,
  user: string,
): Promise<{ devices: Map<string, string | undefined>; hasIdentity: boolean }> {
  const answer = publishedSchema.parse(await client.call("POST", path`/keys/query`, { device_keys: { [user]: [] } }));
  const devices = Object.entries(answer.device_keys[user] ?? {});
  return {
    devices: new Map(devices.map(([id, { keys }]) => [id, keys[`ed25519:${id}`]])),
    hasIdentity: answer.master_keys?.[user] !== undefined,
  };
}

export class Encryption {
  /** Set once its keys are loaded. */
  device: Device | undefined;
  /** Why there can be no device. */
  fault: string | undefined;
  #starting: Promise<void> | undefined;
  #isClosed = false;
  #reported = false;

  private constructor(private readonly needs: EncryptionNeeds) {}

  /** A device that has published keys may be sent room keys at any time, and each comes only once. */
  static async resume(needs: EncryptionNeeds): Promise<Encryption> {
    const encryption = new Encryption(needs);
    if (await encryption.#hasKeys()) await encryption.start();
    return encryption;
  }

  get #prefix(): string {
    return `keys ${this.needs.user} ${this.needs.device} `;
  }

  async #hasKeys(): Promise<boolean> {
    return (await this.needs.state.get(`${this.#prefix}layout`)) !== undefined;
  }

  /** Loads or makes the keys, and publishes them. Undefined if there is a `fault`. */
  async start(): Promise<Device | undefined> {
    if (this.#isClosed) throw new Error(REPLACED);
    this.#starting ??= this.#start().catch((error: unknown) => {
      this.#starting = undefined;
      throw error;
    });
    await this.#starting;
    return this.device;
  }

  async #start(): Promise<void> {
    const { client, user, device: id } = this.needs;
    if (!id) return this.#fail(NO_DEVICE);
    const { devices, hasIdentity } = await publishedKeys(client, user);
    if (devices.has(id) && !(await this.#hasKeys())) return this.#fail(KEYS_LOST);
    const { Device } = await import("./crypto/device.ts");
    const device = await Device.open(
      { ...this.needs, device: id, onClash: () => this.#report(KEYS_LOST) },
      this.#prefix,
    );
    try {
      if (devices.has(id) && devices.get(id) !== device.signingKey) return this.#fail(KEYS_LOST);
      await device.publish(hasIdentity);
      this.device = device;
    } finally {
      if (!this.device) await device.close();
    }
  }

  #report(fault: string): void {
    if (!this.#reported) this.needs.log.error(fault);
    this.#reported = true;
  }

  #fail(fault: string): void {
    this.fault = fault;
    this.#report(fault);
  }

  /** Another process may have used the keys since, so they must be loaded anew. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#starting?.catch(() => {});
    await this.device?.close();
  }
}
