import * as z from "zod";
import { setting } from "../../api/setting.ts";
import type { Api } from "../api.ts";
import type { ConsoleNeeds } from "../needs.ts";
import { configChange, configKey, finding, provider, server } from "../shapes.ts";

const endpoint = z.object({
  setting: z
    .string()
    .default("LLM_API_BASE")
    .describe("The setting that it is meant for. With its saved address and no key, the saved key is used."),
  provider: provider.default("openai_compatible"),
  baseUrl: setting.url(),
  apiKey: z.union([z.literal(""), setting.secret()]).optional(),
});

const servers = z.object({ items: z.array(server).readonly() });

export function configRoutes(api: Api, { config, endpoints }: ConsoleNeeds): void {
  api.route(
    "GET /config",
    { summary: "Every setting, and where its value comes from", returns: z.object({ items: z.array(configKey) }) },
    ({ actor }) => ({
      items: config.view(actor),
    }),
  );
  api.route(
    "PATCH /config",
    {
      summary: 'Change settings, all or none. "" unsets one, and null gives it back to the file',
      body: z.record(z.string(), z.unknown()),
      returns: configChange,
    },
    ({ actor, body }) => config.change(actor, body),
  );

  api.route("GET /servers", { summary: "The common hosted providers", returns: servers }, ({ actor }) => ({
    items: endpoints.hosted(actor),
  }));
  api.route(
    "POST /servers/find",
    { summary: "Look for model servers on this machine's usual ports", returns: servers },
    async ({ actor }) => ({
      items: await endpoints.running(actor),
    }),
  );
  api.route(
    "POST /servers/models",
    { summary: "List a server's models", body: endpoint, returns: z.object({ items: z.array(z.string()) }) },
    async ({ actor, body }) => ({
      items: await endpoints.models(actor, body),
    }),
  );
  api.route(
    "POST /servers/test",
    {
      summary: "Ask a model for a word and a tool call",
      body: endpoint.extend({ model: z.string().trim().min(1).max(300) }),
      returns: z.object({ items: z.array(finding) }),
    },
    async ({ actor, body }) => ({ items: await endpoints.test(actor, body) }),
  );
}
