const KEY = "skald.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export function isDark(): boolean {
  return (localStorage.getItem(KEY) ?? (prefersDark.matches ? "dark" : "light")) === "dark";
}

/** Charts hear the event, since a canvas does not follow the style sheet. */
export function applyTheme(): void {
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  dispatchEvent(new Event("themechange"));
}

export function switchTheme(): void {
  const wantsDark = !isDark();
  if (wantsDark === prefersDark.matches) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, wantsDark ? "dark" : "light");
  applyTheme();
}

prefersDark.addEventListener("change", applyTheme);
