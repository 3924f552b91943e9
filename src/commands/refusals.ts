import type { RefusalReason } from "../admin/gate.ts";
import { Refusal } from "../admin/gate.ts";
import type { ButtonAction, PluginParts } from "../api/contract.ts";
import type { Scope } from "../api/scope.ts";
import { texts } from "../chats/texts.ts";
import type { Locale } from "../lib/text/locale.ts";

function inWords({ reason, message }: Refusal, locale: Locale): string {
  const say = texts[locale];
  const fixed = {
    not_admin: say.adminsOnly,
    rights_unknown: say.rightsUnknown,
    not_operator: say.operatorsOnly,
    shared_identity: say.sharedIdentity,
    not_found: say.staleButton,
  };
  return reason === "invalid" || reason === "check_failed" ? message : fixed[reason];
}

/** For a `catch`: deals with refusals for these reasons, and passes any other error on. */
export function onRefusal<Result>(
  reasons: RefusalReason[] | "any",
  handle: (refusal: Refusal) => Result,
): (error: unknown) => Result {
  return (error) => {
    if (error instanceof Refusal && (reasons === "any" || reasons.includes(error.reason))) return handle(error);
    throw error;
  };
}

/** The same parts, with a use case's refusal given as the command's reply or the button's toast. */
export function wordingRefusals({ commands = [], buttons = {}, ...rest }: PluginParts): PluginParts {
  const toasting = ({ chat }: Scope, act: () => ReturnType<ButtonAction["press"]>): ReturnType<ButtonAction["press"]> =>
    (async () => act())().catch(onRefusal("any", (refusal) => ({ toast: inWords(refusal, chat.locale) })));
  const worded = (action: ButtonAction): ButtonAction => ({
    ...action,
    press: (argument, scope) => toasting(scope, () => action.press(argument, scope)),
    answer: (text, argument, scope) => toasting(scope, () => action.answer?.(text, argument, scope)),
  });
  return {
    ...rest,
    commands: commands.map((command) => ({
      ...command,
      run: (scope) =>
        (async () => command.run(scope))().catch(onRefusal("any", (refusal) => inWords(refusal, scope.chat.locale))),
    })),
    buttons: Object.fromEntries(Object.entries(buttons).map(([name, action]) => [name, worded(action)])),
  };
}
