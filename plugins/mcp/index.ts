import {
  definePlugin,
  describeError,
  type Finding,
  type Host,
  type Plugin,
  type PluginParts,
  SECOND,
  withDeadline,
} from "skald-bot/plugin";
import { secretsOf, serversSetting } from "./config.ts";
import { Server } from "./server.ts";
import { Session } from "./session.ts";
import { NEEDS_SIGN_IN } from "./sign-in.ts";

const config = {
  MCP_SERVERS: serversSetting
    .optional()
    .describe("The usual `mcpServers` object. Each server's `chats` lists the chats that get its tools."),
};

/** A slower server joins when it is ready. */
const START_WAIT = 5 * SECOND;
const DOCTOR_DEADLINE = 20 * SECOND;

async function examine({ name: server, config, fetch, signIn }: Server, signal: AbortSignal): Promise<Finding> {
  const name = `mcp ${server}`;
  const session = new Session(config, fetch, () => {});
  try {
    const tools = await withDeadline(DOCTOR_DEADLINE, signal, async (bounded) => {
      await session.open(bounded);
      return session.tools(bounded);
    });
    const detail = `${tools.length} tools`;
    if (config.chats.length) return { name, status: "ok", detail };
    return { name, status: "warn", detail: `${detail}, but no chat gets them`, fix: 'List chat ids in its "chats".' };
  } catch (error) {
    if (signIn?.isWanted) return { name, status: "fail", ...NEEDS_SIGN_IN };
    const fix = `Check its ${config.url ? "url and headers" : "command, args and env"} in MCP_SERVERS.`;
    return { name, status: "fail", detail: describeError(error), fix };
  } finally {
    await session.close();
  }
}

function setup(host: Host<typeof config>): PluginParts {
  const all = Object.entries(host.config.MCP_SERVERS ?? {});
  host.hideSecrets(all.flatMap(([, server]) => secretsOf(server)));
  const enabled = all.filter(([, { disabled }]) => !disabled).map(([name, server]) => new Server(name, server, host));
  const servers = enabled.filter(({ config }) => config.chats.length);

  return {
    // A full request lists the first, and a large server should not crowd out a small one.
    tools: () =>
      servers
        .map(({ tools }) => tools)
        .sort((a, b) => a.length - b.length)
        .flat(),
    doctor: (signal) => Promise.all(enabled.map((server) => examine(server, signal))),
    accounts: enabled.flatMap(({ signIn }) => signIn ?? []),
    status: () => [
      ...servers.map(({ status }) => status),
      ...all
        .filter(([, { disabled, chats }]) => disabled || !chats.length)
        .map(
          ([name, { disabled }]): Finding => ({
            name: `MCP ${name}`,
            status: "skip",
            detail: disabled ? "disabled" : 'its "chats" is empty',
          }),
        ),
    ],
    async start() {
      for (const { name: server, config } of enabled) {
        if (!config.chats.length) host.log.warn({ server }, 'MCP server is not started, since its "chats" is empty');
      }
      const starting = Promise.all(servers.map((server) => server.start()));
      await withDeadline(START_WAIT, undefined, () => starting).catch(() => {});
    },
    async stop() {
      await Promise.all(servers.map((server) => server.stop()));
    },
  };
}

export const mcp: Plugin = definePlugin({ name: "mcp", config, setup });
