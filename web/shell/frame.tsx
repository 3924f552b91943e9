import { Languages, LogOut, type LucideIcon, Menu, SunMoon } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { change } from "../lib/api.ts";
import { locale, switchLocale, texts } from "../lib/locale.ts";
import { useRoute } from "../lib/route.ts";
import { switchTheme } from "../lib/theme.ts";
import type { Of } from "../lib/types.ts";
import { Button } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { useAction } from "../ui/feedback.tsx";

export interface NavLink {
  path: string;
  title: string;
  icon: LucideIcon;
}

export interface Nav {
  /** What the pages are about, if not the whole bot. */
  heading?: string;
  back?: NavLink;
  groups: NavLink[][];
  current: string;
}

const say = texts({
  en: {
    menu: "Menu",
    skip: "Skip to the content",
    theme: "Light or dark",
    other: "中文",
    signOut: "Sign out",
    sessions: "Sessions",
    operator: "Operator",
    admin: "Group admin",
  },
  "zh-CN": {
    menu: "菜单",
    skip: "跳到正文",
    theme: "浅色或深色",
    other: "English",
    signOut: "退出登录",
    sessions: "登录会话",
    operator: "运营者",
    admin: "群管理员",
  },
});

export function Brand(): JSX.Element {
  return (
    <span class="brand">
      <img src={document.querySelector<HTMLLinkElement>("link[rel=icon]")?.href} alt="" width={26} height={26} />
      Skald
    </span>
  );
}

export function Preferences(): JSX.Element {
  return (
    <>
      <Button kind="quiet" onClick={() => switchLocale(locale === "en" ? "zh-CN" : "en")}>
        <Languages size={16} /> {say.other}
      </Button>
      <Button kind="quiet" label={say.theme} onClick={switchTheme}>
        <SunMoon size={16} />
      </Button>
    </>
  );
}

function Sidebar({ nav: { heading, back, groups, current }, me }: { nav: Nav; me: Of<"me"> }): JSX.Element {
  const { run } = useAction();
  const link = ({ path, title, icon: Icon }: NavLink): JSX.Element => (
    <a key={path} href={`#/${path}`} aria-current={path === current ? "page" : undefined}>
      <Icon size={17} /> {title}
    </a>
  );
  return (
    <>
      <nav class="nav" aria-label={say.menu}>
        {back && link(back)}
        {heading && (
          <p class="nav-heading cut" title={heading}>
            {heading}
          </p>
        )}
        {groups.map((links) => (
          <div key={links[0]?.path}>{links.map(link)}</div>
        ))}
      </nav>
      <div class="sidebar-foot">
        <a class="who" href="#/sessions">
          <span class="strong cut">{me.name === "Operator" ? say[me.role] : me.name}</span>
          <span class="muted small">{me.name === "Operator" ? say.sessions : `${say[me.role]} · ${say.sessions}`}</span>
        </a>
        <div class="row">
          <Preferences />
          <Button kind="quiet" label={say.signOut} onClick={() => run(() => change("DELETE", "/session"))}>
            <LogOut size={16} />
          </Button>
        </div>
      </div>
    </>
  );
}

export function Frame({ nav, me, children }: { nav: Nav; me: Of<"me">; children: ComponentChildren }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const main = useRef<HTMLElement>(null);
  const path = useRoute().parts.join("/");
  const firstPath = useRef<string | undefined>(path);
  // A new page starts at its top, for the keyboard and a screen reader too.
  useEffect(() => {
    if (path === firstPath.current) return;
    firstPath.current = undefined;
    setOpen(false);
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [path]);
  return (
    <div class="frame">
      <button type="button" class="button skip" onClick={() => main.current?.focus()}>
        {say.skip}
      </button>
      <aside class="sidebar">
        <Brand />
        <Sidebar nav={nav} me={me} />
      </aside>
      <header class="topbar">
        <Button kind="quiet" label={say.menu} onClick={() => setOpen(true)}>
          <Menu size={20} />
        </Button>
        {nav.heading ? <span class="strong cut">{nav.heading}</span> : <Brand />}
      </header>
      {isOpen && (
        <Dialog title="Skald" kind="drawer" onClose={() => setOpen(false)}>
          <Sidebar nav={nav} me={me} />
        </Dialog>
      )}
      <main ref={main} tabIndex={-1} class="stack">
        {children}
      </main>
    </div>
  );
}
