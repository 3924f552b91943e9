// One way to declare a route: it is checked, guarded and described from the same few lines.

import { createRoute, OpenAPIHono } from "@hono/zod-openapi";
import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { getPath } from "hono/utils/url";
import * as z from "zod";
import type { Actor } from "../admin/gate.ts";
import type { Session } from "../admin/sessions.ts";
import { storable } from "../lib/text/clip.ts";
import { type Label, type Locale, labelIn } from "../lib/text/locale.ts";
import type { Auth } from "./auth.ts";
import { Failure, tooLarge } from "./failures.ts";
import { checkLength, csv } from "./files.ts";
import type { ConsoleNeeds } from "./needs.ts";
import { failure } from "./shapes.ts";

const MAX_JSON_BYTES = 256 * 2 ** 10;

type Method = "get" | "post" | "put" | "patch" | "delete";
type Identity = { actor: Actor; session?: Session };

interface Spec<Query, Body, Result> {
  summary: string;
  /** A path with `{chatId}` is for that group's admins, and any other for operators, unless this says more. */
  for?: "anyone" | "anyone signed in" | "operators";
  query?: Query;
  body?: Body;
  /** The body is a file's bytes. */
  takesFile?: true;
  /** A schema of JSON, or another media type. Without it there is no content. */
  returns?: Result;
}

export interface Call<Query = unknown, Body = unknown> extends Identity {
  /** NaN where the path has none. */
  chatId: number;
  param(name: string): string;
  query: Query;
  body: Body;
  locale: Locale;
  say(label: Label): string;
  signal: AbortSignal;
  context: Context;
}

type Returned<Result> = Result extends z.ZodType ? z.input<Result> : Result extends string ? Response : unknown;

export function localeOf({ req }: Context): Locale {
  return /^zh/i.test(req.query("lang") ?? req.header("accept-language") ?? "") ? "zh-CN" : "en";
}

function json(schema: z.ZodType): { "application/json": { schema: z.ZodType } } {
  return { "application/json": { schema } };
}

/** A page on another site can send a form without asking, but not JSON. */
const onlyJson: MiddlewareHandler = async (context, next) => {
  if (!/^application\/json\b/i.test(context.req.header("content-type") ?? "")) throw new Failure("not_json");
  checkLength(context, MAX_JSON_BYTES);
  await next();
};

const bounded = bodyLimit({ maxSize: MAX_JSON_BYTES, onError: () => Promise.reject(tooLarge(MAX_JSON_BYTES)) });

export class Api {
  readonly app: OpenAPIHono;
  readonly #identities = new WeakMap<Context, Identity>();

  constructor(
    private readonly needs: Pick<ConsoleNeeds, "groups" | "redactor">,
    private readonly auth: Auth,
    /** The sub-path, which a proxy may pass on or take off. */
    base: string,
  ) {
    this.app = new OpenAPIHono({
      getPath(request) {
        const path = getPath(request);
        return path.startsWith(`${base}/`) ? path.slice(base.length) : path;
      },
      defaultHook(result) {
        if (!result.success) throw new Failure("invalid", z.prettifyError(result.error));
      },
    });
  }

  /** It runs before anything is parsed, so that a stranger learns nothing from how a request is refused. */
  #guard(audience: Spec<unknown, unknown, unknown>["for"]): MiddlewareHandler {
    return async (context, next) => {
      const identity = await this.auth.identify(context);
      const { confinedTo } = identity.actor;
      const chat = context.req.param("chatId");
      const isForOperators = audience === "operators" || (chat === undefined && !audience);
      if (confinedTo !== undefined && isForOperators) throw new Failure("not_operator");
      if (chat !== undefined && confinedTo !== undefined && confinedTo !== Number(chat)) throw new Failure("not_admin");
      // Members' private chats with the bot are no part of the console.
      if (chat !== undefined && !(await this.needs.groups.exists(Number(chat)))) throw new Failure("not_found");
      this.#identities.set(context, identity);
      await next();
    };
  }

  route<
    Query extends z.ZodObject = z.ZodObject,
    Body extends z.ZodType = z.ZodType,
    Result extends z.ZodType | string | undefined = undefined,
  >(
    line: `${Uppercase<Method>} /${string}`,
    spec: Spec<Query, Body, Result>,
    handle: (call: Call<z.output<Query>, z.output<Body>>) => Returned<Result> | Promise<Returned<Result>>,
  ): void {
    const [method = "", path = ""] = line.split(" ");
    const { summary, query, body, returns } = spec;
    const names = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, z.string()]);
    const content =
      typeof returns === "string" ? { [returns]: { schema: { type: "string" as const } } } : returns && json(returns);
    const route = createRoute({
      method: method.toLowerCase() as Method,
      path: `/api${path}`,
      summary,
      security: spec.for === "anyone" ? [] : [{ token: [] }],
      middleware: [...(spec.for === "anyone" ? [] : [this.#guard(spec.for)]), ...(body ? [onlyJson, bounded] : [])],
      request: {
        params: z.object(Object.fromEntries(names)),
        query,
        body: body
          ? { required: true, content: json(body) }
          : spec.takesFile && { content: { "application/octet-stream": { schema: { type: "string" } } } },
      },
      responses: {
        [content ? 200 : 204]: { description: "Done.", content },
        default: { description: "Why it was refused, and what to change.", content: json(failure) },
      },
    });
    const respond = async (context: Context): Promise<Response> => {
      const { req } = context;
      const locale = localeOf(context);
      const result = await handle({
        ...(this.#identities.get(context) as Identity),
        chatId: Number(req.param("chatId")),
        param: (name) => storable(req.param(name) ?? ""),
        query: req.valid("query" as never),
        body: req.valid("json" as never),
        locale,
        say: (label) => labelIn(label, locale),
        signal: req.raw.signal,
        context,
      });
      if (typeof returns === "string") return result as Response;
      // Parsing drops whatever the description does not name.
      return returns ? this.json(context, returns.parse(result)) : context.body(null, 204);
    };
    this.app.openapi(route, respond as never);
  }

  /** Without the operator's secrets, wherever they may have got to. */
  stringify(value: unknown): string {
    return JSON.stringify(value, (_key, part) => (typeof part === "string" ? this.needs.redactor.redact(part) : part));
  }

  csv(context: Context, name: string, rows: (string | number | undefined)[][]): Promise<Response> {
    return csv(context, name, rows, (cell) => this.needs.redactor.redact(cell));
  }

  json(context: Context, value: unknown, status = 200): Response {
    return context.newResponse(this.stringify(value), status as 200, { "content-type": "application/json" });
  }
}
