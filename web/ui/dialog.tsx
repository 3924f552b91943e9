import * as dialog from "@zag-js/dialog";
import { normalizeProps, useMachine } from "@zag-js/preact";
import { X } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { createPortal } from "preact/compat";
import { useId } from "preact/hooks";
import { common } from "../lib/words.ts";

interface DialogProps {
  title: string;
  kind?: "drawer" | "alert";
  onClose(): void;
  /** Where the focus goes afterwards, if not back to where it was. */
  finalFocus?(): HTMLElement | null;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, kind, onClose, finalFocus, children }: DialogProps): JSX.Element {
  const role = kind === "alert" ? "alertdialog" : "dialog";
  const service = useMachine(dialog.machine, {
    id: useId(),
    role,
    open: true,
    finalFocusEl: finalFocus,
    onOpenChange: ({ open }) => open || onClose(),
  });
  const api = dialog.connect(service, normalizeProps);
  return createPortal(
    <>
      <div {...api.getBackdropProps()} class="backdrop" />
      <div {...api.getPositionerProps()} class={`dialog-place ${kind ?? ""}`}>
        <div {...api.getContentProps()} class="dialog">
          <h2 {...api.getTitleProps()}>{title}</h2>
          {children}
          <button {...api.getCloseTriggerProps()} class="button quiet dialog-close" aria-label={common.close}>
            <X size={18} />
          </button>
        </div>
      </div>
    </>,
    document.body,
  );
}
