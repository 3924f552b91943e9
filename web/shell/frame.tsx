import { Languages, LogOut, type LucideIcon, Menu, SunMoon } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { signOut } from "../lib/api.ts";
import { locale, switchLocale, texts } from "../lib/locale.ts";
import { useRoute } from "../lib/route.ts";
import { switchTheme } from "../lib/theme.ts";
import type { Of } from "../lib/types.ts";
import { Button } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { useAction } from "../ui/feedback.tsx";
import { useOffset } from "../ui/states.tsx";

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

function Sidebar({
  nav: { heading, back, groups, current },
  me,
  onStay,
}: {
  nav: Nav;
  me: Of<"me">;
  onStay?(): void;
}): JSX.Element {
  const { run } = useAction();
  const link = ({ path, title, icon: Icon }: NavLink): JSX.Element => (
    <a
      key={path}
      href={`#/${path}`}
      aria-current={path === current ? "page" : undefined}
      onClick={path === current ? onStay : undefined}
    >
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
          <Button kind="quiet" label={say.signOut} onClick={() => run(signOut)}>
            <LogOut size={16} />
          </Button>
        </div>
      </div>
    </>
  );
}

/** Kept outside the frame, since each group has a frame of its own. */
let shownPage: string | undefined;

export function Frame({ nav, me, children }: { nav: Nav; me: Of<"me">; children: ComponentChildren }): JSX.Element {
  /** The page on which the phone's menu was opened. */
  const [openedAt, setOpenedAt] = useState<string>();
  const main = useRef<HTMLElement>(null);
  const page = `${useRoute().parts.join("/")} ${useOffset()}`;
  // A new page starts at its top, for the keyboard and a screen reader too.
  useLayoutEffect(() => {
    const isFirst = shownPage === undefined;
    shownPage = page;
    if (isFirst) return;
    setOpenedAt(undefined);
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [page]);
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
        <Button kind="quiet" label={say.menu} onClick={() => setOpenedAt(page)}>
          <Menu size={20} />
        </Button>
        {nav.heading ? <span class="strong cut">{nav.heading}</span> : <Brand />}
      </header>
      {openedAt === page && (
        <Dialog
          title="Skald"
          kind="drawer"
          onClose={() => setOpenedAt(undefined)}
          finalFocus={() => (shownPage === openedAt ? null : main.current)}
        >
          <Sidebar nav={nav} me={me} onStay={() => setOpenedAt(undefined)} />
        </Dialog>
      )}
      <main ref={main} tabIndex={-1} class="stack">
        {children}
      </main>
    </div>
  );
}
