import type { ChannelState } from "../../api/channel.ts";
import type { PlatformAccess } from "../../api/platform.ts";
import { Places } from "./places.ts";
import { Rest } from "./rest.ts";
import type { WireUser } from "./wire.ts";
import { applicationSchema, userSchema } from "./wire.ts";

/** A bot that is signed in. Any process can make one, and it needs no socket. */
export interface Client {
  access: PlatformAccess;
  rest: Rest;
  state: ChannelState;
  places: Places;
  me: WireUser;
  applicationId: string;
}

export async function signIn(access: PlatformAccess, state: ChannelState, signal: AbortSignal): Promise<Client> {
  const rest = new Rest(access);
  const me = await rest.get("/users/@me", userSchema, signal);
  const { id: applicationId } = await rest.get("/applications/@me", applicationSchema, signal);
  return { access, rest, state, places: new Places(rest, state, me.id), me, applicationId };
}
