import { CircleAlert, Inbox } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import type { SWRResponse } from "swr";
import type { ApiError } from "../lib/api.ts";
import { useRoute, withQuery } from "../lib/route.ts";
import { common } from "../lib/words.ts";
import { Button } from "./controls.tsx";
import { Notice } from "./layout.tsx";

const PAGE_SIZE = 25;

export function useOffset(): number {
  return Number(useRoute().query.get("offset")) || 0;
}

export function Loading(): JSX.Element {
  return (
    <div class="skeleton" role="status" aria-label={common.loading}>
      <span />
      <span />
      <span />
    </div>
  );
}

export function Empty({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <Inbox size={28} />
      <p>{children}</p>
    </div>
  );
}

export function Failed({ error, retry }: { error: Error; retry(): unknown }): JSX.Element {
  return (
    <div class="empty failed" role="alert">
      <CircleAlert size={28} />
      <p>{error.message}</p>
      <Button onClick={retry}>{common.retry}</Button>
    </div>
  );
}

/** What a request has brought, or that it is under way, or why it failed. */
export function Loaded<Data>({
  from,
  children,
}: {
  from: SWRResponse<Data, ApiError>;
  children(data: Data): ComponentChildren;
}): JSX.Element {
  const { error } = from;
  // While the bot is only away, the page stays, and with it what has been typed.
  if (error && (error.reason || from.data === undefined)) return <Failed error={error} retry={() => from.mutate()} />;
  return from.data === undefined ? (
    <Loading />
  ) : (
    <div class="stack" aria-busy={from.isLoading}>
      {error && <Notice tone="bad">{error.message}</Notice>}
      {children(from.data)}
    </div>
  );
}

export function Pager({ offset, next }: { offset: number; next: number | undefined }): JSX.Element | null {
  if (!offset && next === undefined) return null;
  return (
    <nav class="pager" aria-label={common.pages}>
      {offset > 0 && (
        <a class="button" href={withQuery({ offset: Math.max(0, offset - PAGE_SIZE) })}>
          {common.previous}
        </a>
      )}
      {next !== undefined && (
        <a class="button" href={withQuery({ offset: next })}>
          {common.next}
        </a>
      )}
    </nav>
  );
}
