// What any page can ask of the reader, or tell them.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { common } from "../lib/words.ts";
import { Button } from "./controls.tsx";
import { Dialog } from "./dialog.tsx";

const TOAST_SHOWN = { good: 4000, bad: 10_000 };

interface Question {
  title: string;
  text: string;
  /** The words on the button that goes ahead. */
  verb: string;
}

interface Toast {
  text: string;
  tone: "good" | "bad";
}

let show: { question(asked: Question & { answer(yes: boolean): void }): void; toast(toast: Toast): void } | undefined;

/** Asks before anything is destroyed. */
export function confirmed(question: Question): Promise<boolean> {
  return new Promise((answer) => show?.question({ ...question, answer }));
}

export function toast(text: string, tone: Toast["tone"] = "good"): void {
  show?.toast({ text, tone });
}

export interface Action {
  busy: boolean;
  /** Why the last run failed, for a form that shows that in place. */
  error: string | undefined;
  /** True if it succeeded. */
  run(work: () => Promise<unknown>, done?: string): Promise<boolean>;
  forgetError(): void;
}

export function useAction({ inPlace = false } = {}): Action {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  async function run(work: () => Promise<unknown>, done?: string): Promise<boolean> {
    setState({ busy: true });
    try {
      await work();
      if (done) toast(done);
      setState({ busy: false });
      return true;
    } catch (thrown) {
      const { message: error } = thrown as Error;
      if (!inPlace) toast(error, "bad");
      setState({ busy: false, error });
      return false;
    }
  }
  return { busy: state.busy, error: state.error, run, forgetError: () => setState(({ busy }) => ({ busy })) };
}

export function Feedback(): JSX.Element {
  const [asked, setAsked] = useState<Question & { answer(yes: boolean): void }>();
  const [toasts, setToasts] = useState<Toast[]>([]);
  show = {
    question: setAsked,
    toast(added) {
      setToasts((all) => [...all.filter(({ text }) => text !== added.text).slice(-2), added]);
      setTimeout(() => setToasts((all) => all.filter((one) => one !== added)), TOAST_SHOWN[added.tone]);
    },
  };
  const answer = (yes: boolean): void => {
    setAsked(undefined);
    asked?.answer(yes);
  };
  return (
    <>
      <div class="toasts" aria-live="polite">
        {toasts.map(({ text, tone }) => (
          <p key={text} class={`toast ${tone}`}>
            {text}
          </p>
        ))}
      </div>
      {asked && (
        <Dialog title={asked.title} kind="alert" onClose={() => answer(false)}>
          <p class="prose">{asked.text}</p>
          <div class="row end">
            <Button onClick={() => answer(false)}>{common.cancel}</Button>
            <Button kind="danger" onClick={() => answer(true)}>
              {asked.verb}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
