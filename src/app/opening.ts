import type { Channel } from "../api/channel.ts";
import type { WebChat } from "../api/web-chat.ts";
import type { MasterKey } from "../lib/master-key.ts";
import { MINUTE } from "../lib/time.ts";
import type { Store } from "../store/index.ts";
import { loadMasterKey } from "../store/key-file.ts";
import { platformsOf } from "./channels.ts";
import type { Setup } from "./setup.ts";
import { adoptStored } from "./stored-config.ts";

/** What is known once the data is open, and before any plugin is set up. */
export interface Opened {
  store: Store;
  masterKey: MasterKey;
  channels: Channel[];
  webChat: WebChat | undefined;
}

async function webChannel(store: Store, masterKey: MasterKey): Promise<Channel & WebChat> {
  const [{ WebChannel }, { TranscriptStore }] = await Promise.all([
    import("../channels/web/index.ts"),
    import("../store/transcript.ts"),
  ]);
  return new WebChannel(new TranscriptStore(store.db, masterKey));
}

/** Without `given`, the channels are those of the config, which only now has what the console stored. */
export async function open(setup: Setup, store: Store, given?: Channel[]): Promise<Opened> {
  const { config } = setup;
  // Processes that start together must not each make a key.
  const masterKey = await store.locks.hold("master key", AbortSignal.timeout(MINUTE), () =>
    loadMasterKey(config.current, store.meta),
  );
  await adoptStored(setup, store, masterKey);
  const webChat = config.current.WEB_PANEL_ENABLED ? await webChannel(store, masterKey) : undefined;
  return {
    store,
    masterKey,
    webChat,
    channels: [...(given ?? (await platformsOf(setup))), ...(webChat ? [webChat] : [])],
  };
}
