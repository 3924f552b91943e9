// The bot's device: Olm and Megolm, by the library that Element uses. Its keys are saved before anything that
// depends on them leaves the process, so a kill never makes it use one twice.

import * as sdk from "@matrix-org/matrix-sdk-crypto-wasm";
import PQueue from "p-queue";
import * as z from "zod";
import type { ChannelState } from "../../../api/channel.ts";
import { describeError } from "../../../lib/errors.ts";
import type { Logger } from "../../../lib/log.ts";
import { DAY, HOUR } from "../../../lib/time.ts";
import type { MatrixClient } from "../client.ts";
import { isRefusal, path, REPLACED } from "../client.ts";
import type { Content, KeyNews, RoomEvent } from "../wire.ts";
import { contentOf, eventSchema, textIn } from "../wire.ts";
import { KeyStore } from "./key-store.ts";
import { loadLibrary } from "./library.ts";

export interface DeviceNeeds {
  client: MatrixClient;
  state: ChannelState;
  log: Logger;
  user: string;
  device: string;
  /** The homeserver has other one-time keys under the ids of ours. */
  onClash(): void;
}

/** Who may read a room's messages, and the content of its `m.room.encryption`. */
export interface Readers {
  users: string[];
  settings: Content;
}

type Request = { id?: string; type: sdk.RequestType; body: string };

const ROUTES = new Map([
  [sdk.RequestType.KeysUpload, path`/keys/upload`],
  [sdk.RequestType.KeysQuery, path`/keys/query`],
  [sdk.RequestType.KeysClaim, path`/keys/claim`],
  [sdk.RequestType.SignatureUpload, path`/keys/signatures/upload`],
]);

const rotationSchema = z.object({
  rotation_period_ms: z
    .int()
    .positive()
    .catch(7 * DAY),
  rotation_period_msgs: z.int().positive().catch(100),
});

/** The library takes over what it is given, so each call needs new ones. It refuses some ids of old. */
function userIds(users: string[] = []): sdk.UserId[] {
  return users.flatMap((user) => {
    try {
      return new sdk.UserId(user);
    } catch {
      return [];
    }
  });
}

function settingsOf(content: Content): sdk.EncryptionSettings {
  const { rotation_period_ms: ms, rotation_period_msgs: messages } = rotationSchema.parse(content);
  const settings = new sdk.EncryptionSettings();
  settings.rotationPeriod = BigInt(Math.min(Math.max(ms, HOUR), 7 * DAY)) * 1000n;
  settings.rotationPeriodMessages = BigInt(messages);
  // Otherwise members' clients may pass the key on to whoever joins later.
  settings.historyVisibility = sdk.HistoryVisibility.Joined;
  return settings;
}

export class Device {
  /** The library's steps must not interleave, with each other or with a save. */
  readonly #turns = new PQueue({ concurrency: 1 });
  readonly #trustAll = new sdk.DecryptionSettings(sdk.TrustRequirement.Untrusted);
  #isClosed = false;

  private constructor(
    private readonly needs: DeviceNeeds,
    private readonly store: KeyStore,
    private readonly machine: sdk.OlmMachine,
  ) {}

  static async open(needs: DeviceNeeds, prefix: string): Promise<Device> {
    await loadLibrary();
    const store = await KeyStore.load(needs.state, prefix);
    const machine = await store.open(() =>
      sdk.OlmMachine.initialize(new sdk.UserId(needs.user), new sdk.DeviceId(needs.device), store.name),
    );
    // Only the account's other devices would be asked.
    machine.roomKeyRequestsEnabled = false;
    return new Device(needs, store, machine);
  }

  get signingKey(): string {
    return this.machine.identityKeys.ed25519.toBase64();
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#turns.add(async () => {
      if (this.#isClosed) throw new Error(REPLACED);
      const result = await work();
      await this.store.save();
      return result;
    });
  }

  async #send(request: Request): Promise<void> {
    const { client } = this.needs;
    const { id, type } = request;
    const [body, route] = [JSON.parse(request.body), ROUTES.get(type)];
    await this.store.save();
    let answer: unknown;
    if (request instanceof sdk.ToDeviceRequest)
      answer = await client.call("PUT", path`/sendToDevice/${request.event_type}/${request.txn_id}`, body);
    else if (route) answer = await client.call("POST", route, body);
    if (id && answer) await this.machine.markRequestAsSent(id, type, JSON.stringify(answer));
  }

  /** Publishes one-time keys, and fetches the devices of those whose list has changed. */
  async #catchUp(): Promise<void> {
    for (const request of (await this.machine.outgoingRequests()) as Request[]) {
      await this.#send(request).catch((error: unknown) => {
        if (!isRefusal(error) || !/already exists/.test(describeError(error))) throw error;
        this.needs.onClash();
      });
    }
  }

  /** Some clients give keys only to devices that their owner has signed, so an account with no identity gets one. */
  publish(hasIdentity: boolean): Promise<void> {
    return this.#inTurn(async () => {
      await this.#catchUp();
      if (hasIdentity) return;
      const { uploadSigningKeysRequest, uploadSignaturesRequest } = await this.machine.bootstrapCrossSigning(false);
      await this.store.save();
      await this.needs.client
        .call("POST", path`/keys/device_signing/upload`, JSON.parse(uploadSigningKeysRequest.body))
        .then(() => this.#send(uploadSignaturesRequest))
        .catch((err: unknown) => this.needs.log.warn({ err }, "could not sign the bot's device"));
    });
  }

  /** Takes in what a sync says of keys. Returns the sessions whose keys have come. */
  receive(news: KeyNews): Promise<string[]> {
    const { device_lists: lists, device_unused_fallback_key_types: fallbacks } = news;
    return this.#inTurn(async () => {
      const received = await this.machine.receiveSyncChanges(
        JSON.stringify(news.to_device?.events ?? []),
        new sdk.DeviceLists(userIds(lists?.changed), userIds(lists?.left)),
        new Map(Object.entries(news.device_one_time_keys_count ?? {})),
        fallbacks && new Set(fallbacks),
      );
      // The library asks again at the next sync.
      await this.#catchUp().catch((err: unknown) => this.needs.log.warn({ err }, "could not exchange keys"));
      return received.flatMap(({ rawEvent }) => textIn(contentOf(JSON.parse(rawEvent).content).session_id) ?? []);
    });
  }

  /** Undefined if its key is missing, or it is not what it claims to be. */
  decrypt(room: string, event: RoomEvent): Promise<RoomEvent | undefined> {
    return this.#inTurn(async () => {
      try {
        const opened = await this.machine.decryptRoomEvent(JSON.stringify(event), new sdk.RoomId(room), this.#trustAll);
        const { type, content } = JSON.parse(opened.event);
        const isForged = opened.shieldState(false).code === sdk.ShieldStateCode.MismatchedSender;
        opened.free();
        return isForged ? undefined : eventSchema.parse({ ...event, type, content });
      } catch (error) {
        const cause = error instanceof sdk.MegolmDecryptionError ? error.description : describeError(error);
        this.needs.log.debug({ room, event: event.event_id, cause }, "could not decrypt an event");
        return undefined;
      }
    });
  }

  /** Gives the room's key to the readers' devices that lack it. The library makes a new one once a reader has gone. */
  encrypt(room: string, { users, settings }: Readers, type: string, content: Content): Promise<Content> {
    const { machine } = this;
    return this.#inTurn(async () => {
      await machine.updateTrackedUsers(userIds(users));
      await this.#catchUp();
      const claim = await machine.getMissingSessions(userIds(users));
      if (claim) await this.#send(claim);
      for (const share of await machine.shareRoomKey(new sdk.RoomId(room), userIds(users), settingsOf(settings)))
        await this.#send(share);
      return JSON.parse(await machine.encryptRoomEvent(new sdk.RoomId(room), type, JSON.stringify(content)));
    });
  }

  close(): Promise<void> {
    return this.#turns.add(async () => {
      if (this.#isClosed) return;
      this.#isClosed = true;
      this.machine.close();
      await this.store.close();
    });
  }
}
