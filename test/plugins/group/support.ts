// A club whose bot is an admin, and its chats as a plugin sees them.
import { until } from "../../support/helpers.ts";
import { user } from "../../support/telegram.ts";
import { A, B, World } from "../../support/world.ts";

export const YUN = { ...user(103, "Yun"), username: "yun_rows" };
export const BASIC = { id: -4001, type: "group", title: "Basic" };
export const ANONYMOUS = { sender_chat: A };
/** What Telegram puts in `from` for anyone who writes as a chat. */
export const STAND_IN = { id: 1087968824, is_bot: true, first_name: "Group" };

export const adminWith = (...rights: string[]) => ({
  status: "administrator",
  ...Object.fromEntries(["can_manage_chat", ...rights].map((right) => [right, true])),
});

export async function club(config = {}) {
  const given = { host: undefined };
  const spy = { name: "spy", setup: (host) => Object.assign(given, { host }) && {} };
  const world = await World.start({ ALLOWED_CHAT_IDS: [A.id, B.id, BASIC.id], ...config }, [spy]);
  const { telegram } = world;
  telegram.botRights = new Set(["can_pin_messages", "can_delete_messages", "can_restrict_members"]);
  const chatOf = ({ id }) => given.host.chat(id);
  /** Says something, and returns its entry. */
  const said = async (chat, from, text, extra = {}) => {
    const { message_id } = telegram.say(chat, from, text, extra);
    return until("the entry", async () => (await chatOf(chat)).history.byMessageId(message_id));
  };
  /** All that a plugin has stored, in any chat. */
  const storedBy = async (owner: string) => {
    const rows = given.host.database().selectFrom("storage").select("value").where("owner", "=", owner);
    return (await rows.execute()).map(({ value }) => value).join("\n");
  };
  const hasTimers = async () => (await given.host.database().selectFrom("timers").select("id").execute()).length > 0;
  return { world, telegram, chatOf, said, storedBy, hasTimers };
}
