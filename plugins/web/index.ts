import {
  definePlugin,
  defineTool,
  describeError,
  type Finding,
  type Host,
  type Plugin,
  type PluginParts,
  type Service,
  setting,
} from "skald-bot/plugin";
import * as z from "zod";
import type { WebApi } from "./api.ts";
import { PART, shownOf } from "./parts.ts";
import { readUrl } from "./read.ts";
import { search } from "./search.ts";

const config = {
  TAVILY_API_KEY: setting.secret().optional().describe("A Tavily key, which turns `search_web` on."),
  // Groups' own keys go there too, so the console may not point it elsewhere.
  TAVILY_API_BASE: setting
    .url()
    .default("https://api.tavily.com")
    .describe("Where searches go, on any key.")
    .meta({ console: false }),
  GROUP_DAILY_SEARCHES: setting
    .integer()
    .default(100)
    .describe("Searches a chat may make in a day on that key.")
    .meta({ live: true }),
};

function setup(host: Host<typeof config>): PluginParts<typeof config> {
  const { TAVILY_API_KEY: operatorKey, TAVILY_API_BASE: baseUrl, GROUP_DAILY_SEARCHES: dailyLimit } = host.config;

  async function check(apiKey: string | undefined, signal: AbortSignal): Promise<void> {
    await search({ baseUrl, apiKey, fetch: host.fetch }, { query: "weather" }, signal);
  }

  const service: Service = {
    name: "search",
    label: { en: "Search", "zh-CN": "搜索" },
    dailyLimit,
    operator: operatorKey ? { apiKey: operatorKey } : undefined,
    ownKey: { asks: "key", check: ({ apiKey }, signal) => check(apiKey, signal) },
  };
  const api: WebApi = { read: (url, signal, encoding) => readUrl(host.guard, url, signal, encoding) };

  const searchWeb = defineTool({
    name: "search_web",
    description: "Cite the links",
    parameters: z.object({
      query: z.string().trim().min(1),
      news: z.boolean().optional(),
      within: z.enum(["day", "week", "month", "year"]).optional(),
    }),
    stateless: true,
    offered: (chat) => chat.has(service),
    run: (query, turn) =>
      turn.use(service, ({ apiKey }) => search({ baseUrl, apiKey, fetch: host.fetch }, query, turn.signal)),
  });

  const fetchUrl = defineTool({
    name: "fetch_url",
    description: "Read a page or document",
    parameters: z.object({ url: z.string(), encoding: z.string().optional() }),
    stateless: true,
    harmless: true,
    async run({ url, encoding }, turn) {
      return shownOf(await api.read(url.replace(PART, ""), turn.signal, encoding), url, turn);
    },
  });

  async function doctor(signal: AbortSignal): Promise<Finding[]> {
    const { name } = service;
    if (!operatorKey) return [{ name, status: "skip", detail: "TAVILY_API_KEY is not set" }];
    try {
      await check(operatorKey, signal);
      return [{ name, status: "ok", detail: "Tavily answered a search" }];
    } catch (error) {
      const fix = "Check TAVILY_API_KEY, its plan's allowance, and TAVILY_API_BASE.";
      return [{ name, status: "fail", detail: describeError(error), fix }];
    }
  }

  return {
    tools: [searchWeb, fetchUrl],
    toolGuide: {
      title: { en: "Looking things up", "zh-CN": "查资料" },
      tools: {
        search_web: { en: "search the web", "zh-CN": "搜索网页" },
        fetch_url: { en: "read a web page", "zh-CN": "阅读网页" },
      },
    },
    services: [service],
    provides: api,
    doctor,
    onConfig(keys) {
      service.dailyLimit = keys.GROUP_DAILY_SEARCHES;
    },
  };
}

export const web: Plugin = definePlugin({ name: "web", config, setup });
