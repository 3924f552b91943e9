import * as z from "zod";
import { valueInWords } from "../../admin/settings.ts";
import type { GroupSetting } from "../../api/setting.ts";
import type { Api, Call } from "../api.ts";
import { Failure } from "../failures.ts";
import type { ConsoleNeeds } from "../needs.ts";
import { groupSetting, keySlot, provider, tool } from "../shapes.ts";

function shown(
  setting: GroupSetting,
  value: unknown,
  { say, locale }: Pick<Call, "say" | "locale">,
): Omit<z.input<typeof groupSetting>, "section"> {
  const { key, label, hint, warning, choices } = setting;
  const common = {
    key,
    label: say(label),
    hint: hint && say(hint),
    warning: warning && say(warning),
    isDefault: value === setting.default,
  };
  if (choices) {
    const position = String(choices.findIndex((choice) => choice.value === value));
    return { ...common, kind: "choice", value: position, choices: choices.map((choice) => say(choice.label)) };
  }
  if (typeof setting.default === "boolean") return { ...common, kind: "flag", value: value === true };
  const kind = typeof setting.default === "number" ? "number" : setting.isLong ? "long" : "text";
  const isHidden = setting.hidesDefault && common.isDefault;
  const placeholder = isHidden && value ? valueInWords(setting, value, locale) : undefined;
  return { ...common, kind, placeholder, value: isHidden ? "" : [value].flat().join(", ") };
}

export function groupSettingsRoutes(api: Api, { settings, tools, keys }: ConsoleNeeds): void {
  api.route(
    "GET /chats/{chatId}/settings",
    { summary: "The group's settings, plugins' included", returns: z.object({ items: z.array(groupSetting) }) },
    async (call) => ({
      items: (await settings.view(call.actor, call.chatId)).settings.map(({ setting, value }) => ({
        ...shown(setting, value, call),
        section: call.say(setting.section ?? setting.menu ?? ""),
      })),
    }),
  );
  api.route(
    "PUT /chats/{chatId}/settings/{key}",
    {
      summary:
        'Change one by its value, the text that is typed for it, or a choice\'s position. null or "" is the default',
      body: z.union([
        z.object({ choice: z.int().min(0) }),
        z.object({ value: z.union([z.string(), z.number(), z.boolean(), z.array(z.string()), z.null()]) }),
      ]),
    },
    async ({ actor, chatId, param, body }) => {
      const key = param("key");
      if ("value" in body) {
        const value = typeof body.value === "string" ? body.value.trim() || undefined : (body.value ?? undefined);
        return settings.setSetting(actor, chatId, { key, value });
      }
      const choice = (await settings.view(actor, chatId)).settings.find(({ setting }) => setting.key === key)?.setting
        .choices?.[body.choice];
      if (!choice) throw new Failure("not_found");
      return settings.setSetting(actor, chatId, { key, value: choice.value });
    },
  );

  api.route(
    "GET /chats/{chatId}/tools",
    { summary: "The group's tools", returns: z.object({ items: z.array(tool) }) },
    async ({ actor, chatId, say }) => ({
      items: (await tools.list(actor, chatId)).map((one) => ({
        name: one.tool,
        group: say(one.group),
        about: say(one.about),
        enabled: !one.off,
        adminsOnly: one.admins,
        alwaysAdmins: one.alwaysAdmins,
      })),
    }),
  );
  api.route(
    "PUT /chats/{chatId}/tools/{name}",
    {
      summary: "Switch a tool, or keep it for admins",
      body: z.strictObject({ enabled: z.boolean().optional(), adminsOnly: z.boolean().optional() }),
    },
    ({ actor, chatId, param, body: { enabled, adminsOnly: admins } }) =>
      tools.setToolRule(actor, chatId, {
        tool: param("name"),
        off: enabled === undefined ? undefined : !enabled,
        admins,
      }),
  );

  api.route(
    "GET /chats/{chatId}/keys",
    { summary: "Which keys the group has of its own", returns: z.object({ items: z.array(keySlot) }) },
    async ({ actor, chatId, say }) => ({
      items: (await keys.view(actor, chatId)).slots.map((slot) => ({
        ...slot,
        label: say(slot.label),
        warning: slot.warning && say(slot.warning),
        hasProtocol: slot.hasProtocol ?? false,
      })),
    }),
  );
  const typed = z.object({
    apiKey: z.string(),
    baseUrl: z.string().optional(),
    model: z.string().optional(),
    provider: provider.optional(),
  });
  api.route(
    "PUT /chats/{chatId}/keys/{name}",
    { summary: "Check a key, and save it if it works", body: typed },
    ({ actor, chatId, param, body, signal }) => keys.setTypedKey(actor, chatId, param("name"), body, signal),
  );
  api.route(
    "DELETE /chats/{chatId}/keys/{name}",
    { summary: "Remove it, so that the operator's holds again" },
    ({ actor, chatId, param, signal }) =>
      keys.setKey(actor, chatId, { name: param("name"), secret: undefined }, signal),
  );
}
