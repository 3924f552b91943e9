import { normalizeProps, useMachine } from "@zag-js/preact";
import * as zagSwitch from "@zag-js/switch";
import { Search } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { setQuery, useRoute } from "../lib/route.ts";

const TYPING_PAUSE = 300;

interface ButtonProps {
  kind?: "primary" | "danger" | "quiet";
  submits?: boolean;
  busy?: boolean;
  disabled?: boolean;
  /** For one that shows only an icon, or whose words do not say what it acts on. */
  label?: string;
  onClick?(): unknown;
  children: ComponentChildren;
}

/** A busy one stays focusable, so that the keyboard does not lose its place. */
export function Button({ kind, submits, busy, disabled, label, onClick, children }: ButtonProps): JSX.Element {
  return (
    <button
      type={submits ? "submit" : "button"}
      class={`button ${kind ?? ""}`}
      disabled={disabled}
      aria-busy={busy}
      aria-label={label}
      title={label}
      onClick={(event) => (busy ? event.preventDefault() : onClick?.())}
    >
      {children}
    </button>
  );
}

export function Form({
  onSubmit,
  class: name = "stack",
  children,
}: {
  onSubmit(): unknown;
  class?: string;
  children: ComponentChildren;
}): JSX.Element {
  const submit = (event: Event): void => {
    event.preventDefault();
    onSubmit();
  };
  return (
    <form class={name} onSubmit={submit}>
      {children}
    </form>
  );
}

interface SwitchProps {
  label: string;
  showsLabel?: boolean;
  on: boolean;
  disabled?: boolean;
  onChange(on: boolean): unknown;
}

export function Switch({ label, showsLabel, on, disabled, onChange }: SwitchProps): JSX.Element {
  const service = useMachine(zagSwitch.machine, {
    id: useId(),
    checked: on,
    disabled,
    onCheckedChange: ({ checked }) => void onChange(checked),
  });
  const api = zagSwitch.connect(service, normalizeProps);
  // The browser flips the box at once, though the change may yet be called off or refused.
  const keepToState = ({ currentTarget }: JSX.TargetedEvent<HTMLInputElement>): void => {
    currentTarget.checked = on;
  };
  return (
    <label {...api.getRootProps()} class="switch">
      <input {...api.getHiddenInputProps()} role="switch" checked={on} aria-checked={on} onChange={keepToState} />
      <span {...api.getControlProps()}>
        <span {...api.getThumbProps()} />
      </span>
      <span {...api.getLabelProps()} class={showsLabel ? "" : "unseen"}>
        {label}
      </span>
    </label>
  );
}

export interface InputProps {
  label: string;
  hidesLabel?: boolean;
  value: string;
  onInput(value: string): void;
  kind?: "text" | "long" | "secret" | "number" | "url";
  /** Makes it a choice, of these values and their names. */
  choices?: [value: string, name: string][];
  suggestions?: readonly string[];
  placeholder?: string;
  disabled?: boolean;
  required?: boolean;
  hint?: ComponentChildren;
}

export function Input({
  label,
  hidesLabel,
  value,
  onInput,
  kind = "text",
  choices,
  suggestions,
  hint,
  ...rest
}: InputProps): JSX.Element {
  const id = useId();
  const shared = {
    ...rest,
    id,
    value,
    "aria-describedby": hint ? `${id}-hint` : undefined,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onInput(currentTarget.value),
  };
  const inputMode = kind === "number" ? "decimal" : kind === "url" ? "url" : undefined;
  return (
    <div class="field">
      <label for={id} class={hidesLabel ? "unseen" : ""}>
        {label}
      </label>
      {choices ? (
        <select {...shared}>
          {choices.map(([choice, name]) => (
            <option key={choice} value={choice}>
              {name}
            </option>
          ))}
        </select>
      ) : kind === "long" ? (
        <textarea {...shared} rows={4} />
      ) : kind === "secret" ? (
        <input {...shared} type="password" autocomplete="new-password" />
      ) : (
        <input
          {...shared}
          type="text"
          inputMode={inputMode}
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          list={`${id}-list`}
        />
      )}
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((one) => (
            <option key={one} value={one} />
          ))}
        </datalist>
      )}
      {hint && (
        <p class="muted small" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

/** Keeps its words in the page's address, as `search`. */
export function SearchBox({ label }: { label: string }): JSX.Element {
  const { parts, query } = useRoute();
  const [draft, setDraft] = useState<string>();
  const pause = useRef(0);
  const dropDraft = (): void => {
    clearTimeout(pause.current);
    setDraft(undefined);
  };
  useLayoutEffect(() => dropDraft, [parts.join("/")]);
  const onInput = (event: JSX.TargetedInputEvent<HTMLInputElement>): void => {
    const search = event.currentTarget.value;
    setDraft(search);
    clearTimeout(pause.current);
    pause.current = setTimeout(() => {
      setQuery({ search });
      dropDraft();
    }, TYPING_PAUSE);
  };
  return (
    <div class="search">
      <Search size={16} />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={draft ?? query.get("search") ?? ""}
        onInput={onInput}
      />
    </div>
  );
}
