const KEY = "skald.locale";

export type Locale = "en" | "zh-CN";

export const locale: Locale = /^zh/i.test(localStorage.getItem(KEY) ?? navigator.language) ? "zh-CN" : "en";

/** The page loads again, so that texts can be plain constants. */
export function switchLocale(wanted: Locale): void {
  localStorage.setItem(KEY, wanted);
  location.reload();
}

/** The words of the reader's language. Each language must have them all. */
export function texts<Words>(all: { en: Words; "zh-CN": NoInfer<Words> }): Words {
  return all[locale];
}
