import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { describeError, SetupError } from "../lib/errors.ts";
import { SECOND } from "../lib/time.ts";

interface Listening {
  host: string;
  port: number | undefined;
  /** How the names of the two settings start. */
  keys: string;
  requestTimeout: number;
}

/** Returns what stops it. */
export async function listen(
  fetch: Parameters<typeof getRequestListener>[0],
  { host, port, keys, requestTimeout }: Listening,
): Promise<() => void> {
  const server = createServer(
    { requestTimeout, headersTimeout: 10 * SECOND },
    getRequestListener(fetch, { overrideGlobalObjects: false }),
  );
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw new SetupError(`Cannot listen on ${keys}_HOST ${host}, ${keys}_PORT ${port}: ${describeError(error)}`);
  });
  return () => server.close().closeAllConnections();
}
