import type { Schema } from "./tool-schema.ts";

const formsOf = (schema: Schema): Schema[] => schema.anyOf?.flatMap(formsOf) ?? [schema];

const takesNull = (schema: Schema): boolean => formsOf(schema).some(({ type = "null" }) => type === "null");

/** Models write null for what they mean to leave out. It stays where the schema allows it, and so may mean something. */
export function withoutNulls(value: unknown, schema: Schema): unknown {
  if (typeof value !== "object" || value === null) return value;
  const forms = formsOf(schema);
  if (Array.isArray(value)) {
    const items = { anyOf: forms.flatMap(({ items }): Schema[] => (items ? [items] : [])) };
    return value.map((item) => withoutNulls(item, items));
  }
  const entries = Object.entries(value).flatMap(([name, member]) => {
    const anyOf = forms.flatMap(({ properties = {} }): Schema[] =>
      Object.hasOwn(properties, name) ? [properties[name] ?? {}] : [],
    );
    if (!anyOf.length) return [[name, member]];
    return member === null && !takesNull({ anyOf }) ? [] : [[name, withoutNulls(member, { anyOf })]];
  });
  return Object.fromEntries(entries);
}
