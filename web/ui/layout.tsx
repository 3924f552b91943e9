import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";

export type Tone = "good" | "warn" | "bad" | "info" | "plain";

interface Titled {
  title: string;
  about?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, about, actions, children }: Titled): JSX.Element {
  useEffect(() => {
    document.title = `${title} · Skald`;
  }, [title]);
  return (
    <>
      <header class="page-head">
        <div>
          <h1>{title}</h1>
          {about && <p class="muted">{about}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </header>
      {children}
    </>
  );
}

/** With `flush`, its rows reach its edges. */
export function Card({ title, about, actions, flush, children }: Partial<Titled> & { flush?: boolean }): JSX.Element {
  return (
    <section class="card">
      {title && (
        <header class="card-head">
          <div>
            <h2>{title}</h2>
            {about && <p class="muted">{about}</p>}
          </div>
          {actions && <div class="row">{actions}</div>}
        </header>
      )}
      <div class={flush ? "card-rows" : "card-body"}>{children}</div>
    </section>
  );
}

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Notice({ tone = "info", children }: { tone?: Tone; children: ComponentChildren }): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function Stats({ items }: { items: { label: string; value: string; note?: string }[] }): JSX.Element {
  return (
    <dl class="stats">
      {items.map(({ label, value, note }) => (
        <div class="card stat" key={label}>
          <dt>{label}</dt>
          <dd class="figure">{value}</dd>
          {note && <dd class="muted small">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}

/** A share of a whole, as a bar under its name and figure. */
export function Meter({
  label,
  figure,
  share,
  tone = "info",
}: {
  label: ComponentChildren;
  figure: string;
  share?: number;
  tone?: Tone;
}): JSX.Element {
  return (
    <li class="meter">
      <span class="cut">{label}</span>
      <span class="muted numbers">{figure}</span>
      <span class="track" aria-hidden>
        <span class={tone} style={{ width: `${Math.min(100, (share ?? 0) * 100)}%` }} />
      </span>
    </li>
  );
}

/** Links, since each choice has an address. */
export function Tabs({
  label,
  items,
}: {
  label: string;
  items: { href: string; title: ComponentChildren; isCurrent: boolean }[];
}): JSX.Element {
  return (
    <nav class="tabs" aria-label={label}>
      {items.map(({ href, title, isCurrent }) => (
        <a key={href} href={href} aria-current={isCurrent ? "true" : undefined}>
          {title}
        </a>
      ))}
    </nav>
  );
}
