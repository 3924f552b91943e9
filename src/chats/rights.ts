import type { Access } from "../api/contract.ts";
import type { Sender } from "../api/events.ts";
import type { Place } from "./place.ts";
import { texts } from "./texts.ts";

/** Why the sender may not do something that needs `access` in the place, if they may not. */
export async function objection(place: Place, sender: Sender, access: Access = "anyone"): Promise<string | undefined> {
  const speaker = place.speaker(sender);
  if (access === "operator" && !speaker.isOperator) return texts[place.locale].operatorsOnly;
  if (access === "admin" && !(await speaker.isAdmin())) return texts[place.locale].adminsOnly;
  return undefined;
}
