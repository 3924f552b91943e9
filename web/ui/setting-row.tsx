import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { common } from "../lib/words.ts";
import { Button, Form, Input, type InputProps } from "./controls.tsx";
import { confirmed, toast, useAction } from "./feedback.tsx";

/** A name and its explanation, with what changes it at the side. */
export function Row({
  title,
  about,
  wide,
  children,
}: {
  title: ComponentChildren;
  about?: ComponentChildren;
  wide?: boolean;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <div class={`setting ${wide ? "wide" : ""}`}>
      <div class="setting-name">
        <div class="row strong">{title}</div>
        {about && <div class="muted small prose">{about}</div>}
      </div>
      <div class="setting-value">{children}</div>
    </div>
  );
}

/** Asks first, since the present value is lost. */
export async function resetting(name: string, reset: () => Promise<unknown>): Promise<void> {
  if (!(await confirmed({ title: `${common.reset}: ${name}`, text: common.resetWarning, verb: common.reset }))) return;
  await reset();
  toast(common.saved);
}

interface EditorProps extends Omit<InputProps, "onInput" | "hidesLabel"> {
  save(typed: string): Promise<unknown>;
  reset?(): Promise<unknown>;
}

/** One value, saved by itself. Its button appears beside it, so it never scrolls out of view. */
export function Editor({ value, save, reset, ...input }: EditorProps): JSX.Element {
  const [draft, setDraft] = useState<string>();
  const { busy, error, run, forgetError } = useAction({ inPlace: true });
  const typed = draft ?? value;
  function onInput(text: string): void {
    setDraft(text === value ? undefined : text);
    forgetError();
  }
  async function submit(): Promise<void> {
    // Enter in a secret's empty box would unset it.
    if (typed === value) return;
    if (await run(() => save(typed))) setDraft((since) => (since === typed ? undefined : since));
  }
  return (
    <Form onSubmit={submit} class="editor">
      <Input {...input} hidesLabel value={typed} onInput={onInput} />
      {typed !== value ? (
        <Button submits kind="primary" busy={busy} label={`${common.save}: ${input.label}`}>
          {common.save}
        </Button>
      ) : (
        reset && (
          <Button kind="quiet" busy={busy} label={`${common.reset}: ${input.label}`} onClick={() => run(reset)}>
            {common.reset}
          </Button>
        )
      )}
      {error && (
        <p class="error small prose" role="alert">
          {error}
        </p>
      )}
    </Form>
  );
}
