// It only reads, and never syncs: that would take the room keys that are waiting for the bot.

import * as z from "zod";
import type { Finding } from "../../api/finding.ts";
import type { PlatformAccess } from "../../api/platform.ts";
import { describeError } from "../../lib/errors.ts";
import { SECOND } from "../../lib/time.ts";
import { isBadToken, MatrixClient, NEW_TOKEN, path } from "./client.ts";
import { whoamiSchema } from "./wire.ts";

const roomsSchema = z.object({ joined_rooms: z.array(z.string()) });

export async function examine(access: PlatformAccess): Promise<Finding[]> {
  const client = new MatrixClient(access);
  const options = { deadline: 15 * SECOND };
  try {
    const { user_id: user, device_id: device } = whoamiSchema.parse(await client.get(path`/account/whoami`, options));
    const { length } = roomsSchema.parse(await client.get(path`/joined_rooms`, options)).joined_rooms;
    return [
      { name: "token", status: "ok", detail: `${user}, in ${length} ${length === 1 ? "room" : "rooms"}` },
      device
        ? { name: "device", status: "ok", detail: device }
        : {
            name: "device",
            status: "warn",
            detail: "the token has none, so encrypted rooms cannot be used",
            fix: NEW_TOKEN,
          },
    ];
  } catch (error) {
    const fix = isBadToken(error)
      ? NEW_TOKEN
      : `Check that this host can reach ${access.url}, or set HTTPS_PROXY. MATRIX_HOMESERVER is the address that ` +
        "clients use, which /.well-known/matrix/client on the server's own domain names.";
    return [{ name: "token", status: "fail", detail: describeError(error), fix }];
  }
}
