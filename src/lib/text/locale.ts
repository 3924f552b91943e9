export const LOCALES = ["en", "zh-CN"] as const;
export type Locale = (typeof LOCALES)[number];

/** Words for each language, as in `{ en: "Tools", "zh-CN": "工具设置" }`, or one text for all. */
export type Label = string | Record<Locale, string>;

export function labelIn(label: Label, locale: Locale): string {
  return typeof label === "string" ? label : label[locale];
}

/** A label for what is stored now and read later, in whichever language. */
export function inEachLocale(write: (locale: Locale) => string): Label {
  return { en: write("en"), "zh-CN": write("zh-CN") };
}

/** A table of chat texts, read as `texts[chat.locale].hello`. The compiler holds each language to the English one. */
export function defineTexts<Table>(tables: { en: Table; "zh-CN": NoInfer<Table> }): Record<Locale, Table> {
  return tables;
}
