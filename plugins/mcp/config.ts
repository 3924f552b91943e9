import { setting } from "skald-bot/plugin";
import * as z from "zod";

const values = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));

const oauth = z.object({
  clientId: setting.text().optional(),
  clientSecret: setting.text().optional(),
  scopes: setting.list(z.string()).default([]),
});

// Other programs' keys, such as `autoApprove`, are let through, so that their entries can be pasted.
const server = z
  .object({
    command: setting.text().optional(),
    args: z.array(z.union([z.string(), z.number()]).transform(String)).default([]),
    env: values.default({}),
    cwd: setting.text().optional(),
    url: z.url({ protocol: /^https?$/, error: "must be a URL that starts with http:// or https://" }).optional(),
    headers: values.default({}),
    // Some programs write a flag here.
    oauth: z.preprocess((value) => (typeof value === "object" && value ? value : undefined), oauth.optional()),
    type: z.string().optional(),
    includeTools: setting.list(z.string()).optional(),
    chats: setting.list(setting.id()).default([]),
    timeoutSeconds: setting.seconds().default(60),
    disabled: setting.flag().default(false),
  })
  .refine(({ command, url }) => !command !== !url, "must have either a command or a url");

export type ServerConfig = z.output<typeof server>;

/** The `mcpServers` object, bare or still inside the braces in which servers' manuals print it. */
export const serversSetting: z.ZodType<Record<string, ServerConfig>> = setting.json(
  z.preprocess((value) => Object(value).mcpServers ?? value, z.record(z.string(), server)),
);

/** Hiding these would only mangle ordinary text. Any other value may be a credential. */
const PLAIN_NAME =
  /^(home|lang|tz|node_env|log_level|accept|content-type|user-agent|(.*_)?(path|dir|host|port|region))$/i;
const SECRET_FLAG = /^--?[\w-]*(key|token|secret|password)(=|$)/i;

function secretsInUrl(text: string): string[] {
  if (!URL.canParse(text)) return [];
  const { password, searchParams } = new URL(text);
  return [password, ...searchParams.values()];
}

export function secretsOf({ env, headers, args, url = "", oauth }: ServerConfig): string[] {
  const given = Object.entries({ ...env, ...headers }).flatMap(([name, value]) =>
    PLAIN_NAME.test(name) ? [] : [value],
  );
  const flagged = args.flatMap((arg, index) => {
    if (!SECRET_FLAG.test(arg)) return [];
    return arg.includes("=") ? [arg.slice(arg.indexOf("=") + 1)] : args.slice(index + 1, index + 2);
  });
  return [
    ...given.map((value) => value.trim().replace(/^(Bearer|Basic|Token)\s+/i, "")),
    ...flagged,
    ...(oauth?.clientSecret ? [oauth.clientSecret] : []),
    ...[url, ...args, ...given].flatMap(secretsInUrl),
  ];
}
