// Rewrites any JSON Schema into the plain part that every provider takes. One refused schema fails the whole request,
// while a looser one costs little: the tool still checks its arguments.
import { clip } from "../lib/text/clip.ts";

export interface Schema {
  type?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
  description?: string;
  [keyword: string]: unknown;
}

type Raw = Record<string, unknown>;

const DEPTHS = [8, 4, 2, 1];
const MAX_CHARS = 20_000;
/** References can multiply, and can go round in circles. */
const MAX_NODES = 5000;
const MAX_HOPS = 32;
const DESCRIPTION_CHARS = 1000;

const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
const COUNTS = ["minLength", "maxLength", "minItems", "maxItems"];
const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
/** What every provider's engine for patterns reads alike: no look-around, and only the common escapes. */
const PLAIN_PATTERN = /^(?:[^\\(]|\\[dDwWsS\W]|\((?!\?[^:]))*$/;

const isRaw = (value: unknown): value is Raw => typeof value === "object" && value !== null && !Array.isArray(value);
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const unique = <Item>(items: Item[]): Item[] => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
];

function target(root: unknown, pointer: string): unknown {
  if (!/^#(\/|$)/.test(pointer)) return undefined;
  const steps = pointer.split("/").slice(1);
  return steps.reduce((at, step) => Object(at)[step.replaceAll("~1", "/").replaceAll("~0", "~")], root);
}

function isPlainPattern(pattern: unknown): boolean {
  try {
    return typeof pattern === "string" && PLAIN_PATTERN.test(new RegExp(pattern, "u").source);
  } catch {
    return false;
  }
}

/** Two schemas that both hold. Where they differ, the later one counts. */
function both(one: Schema, other: Schema): Schema {
  const merged = { ...one, ...other };
  if (one.properties) merged.properties = { ...one.properties, ...other.properties };
  if (one.required) merged.required = unique([...one.required, ...(other.required ?? [])]);
  if (one.anyOf) merged.anyOf = unique([...one.anyOf, ...(other.anyOf ?? [])]);
  return merged;
}

/** One object that takes the properties of all its alternatives, and demands those that each of them demands. */
function flattened({ anyOf = [], ...own }: Schema): Schema {
  const branches = anyOf.map(flattened);
  const names = unique(branches.flatMap(({ properties = {} }) => Object.keys(properties)));
  const properties = names.map((name): [string, Schema] => {
    const forms = unique(
      branches.flatMap(({ properties = {} }) => (Object.hasOwn(properties, name) ? [properties[name] ?? {}] : [])),
    );
    return [name, forms.length > 1 ? { anyOf: forms } : (forms[0] ?? {})];
  });
  const required = branches[0]?.required?.filter((name) => branches.every((branch) => branch.required?.includes(name)));
  const merged = branches.length ? both({ properties: Object.fromEntries(properties), required }, own) : own;
  return { ...merged, type: "object" };
}

/** The keywords that hold no schema. Those that some provider refuses are said in the description. */
function plainKeywords(raw: Raw): Schema {
  const kept = Object.entries(raw).filter(([key, value]) => {
    if (COUNTS.includes(key)) return Number.isInteger(value) && Number(value) >= 0;
    if (BOUNDS.includes(key)) return Number.isFinite(value);
    if (key === "pattern") return isPlainPattern(value);
    return key === "default" && value !== null;
  });
  const values = "const" in raw ? [raw.const] : listOf(raw.enum);
  const choices = unique(values.filter((value) => value !== null));
  const isWords = choices.length > 0 && choices.every((choice) => typeof choice === "string" && choice);
  const description = [
    typeof raw.description === "string" && clip(raw.description, DESCRIPTION_CHARS),
    typeof raw.format === "string" && `Format: ${raw.format}`,
    choices.length > 0 && !isWords && `One of ${JSON.stringify(choices)}`,
  ]
    .filter(Boolean)
    .join(" ");
  return { ...Object.fromEntries(kept), ...(isWords && { enum: choices }), ...(description && { description }) };
}

function typesOf(raw: Raw): string[] {
  const named = TYPES.filter((type) =>
    [raw.type].flat().some((given) => typeof given === "string" && given.toLowerCase() === type),
  );
  const sample = typeof (raw.const ?? listOf(raw.enum)[0]);
  const implied = raw.properties ? "object" : raw.items || raw.prefixItems ? "array" : sample;
  const types = named.length ? named : TYPES.filter((type) => type === implied);
  const isNullable = raw.nullable === true || listOf(raw.enum).includes(null);
  return types.length && isNullable ? unique([...types, "null"]) : types;
}

function rewrite(root: unknown, maxDepth: number): Schema {
  let nodes = 0;

  function members(raw: Raw, depth: number): Schema {
    if (depth >= maxDepth) return {};
    const { properties, additionalProperties: others } = raw;
    const entries = Object.entries(isRaw(properties) ? properties : {});
    const required = unique(listOf(raw.required).filter((name) => typeof name === "string"));
    return {
      ...(isRaw(properties) && {
        properties: Object.fromEntries(entries.map(([name, one]) => [name, visit(one, depth + 1)])),
      }),
      ...(required.length > 0 && { required }),
      ...(others === false && { additionalProperties: false }),
      ...(isRaw(others) && { additionalProperties: visit(others, depth + 1) }),
    };
  }

  function elements({ items, prefixItems }: Raw, depth: number): Schema {
    const given = [...listOf(prefixItems), ...[items].flat()].filter(isRaw);
    const forms = depth > maxDepth ? [] : unique(given.map((form) => visit(form, depth + 1)));
    return { items: forms.length > 1 ? { anyOf: forms } : (forms[0] ?? {}) };
  }

  function visit(raw: unknown, depth: number, hops = 0): Schema {
    if (!isRaw(raw) || hops > MAX_HOPS || ++nodes > MAX_NODES) return {};
    const beside = (other: unknown): Schema => visit(other, depth, hops + 1);
    const forms = typesOf(raw).map(
      (type): Schema => ({
        type,
        ...(type === "array" && elements(raw, depth)),
        ...(type === "object" && members(raw, depth)),
      }),
    );
    const own = forms.length > 1 ? { anyOf: forms } : (forms[0] ?? members(raw, depth));
    const bases = [typeof raw.$ref === "string" && target(root, raw.$ref), ...listOf(raw.allOf)].map(beside);
    const schema = [...bases, own, plainKeywords(raw)].reduce(both);
    const anyOf = unique([...listOf(raw.anyOf), ...listOf(raw.oneOf)].map(beside));
    if (!anyOf.length) return schema;
    if (schema.type === "object") return flattened({ ...schema, anyOf });
    // Some providers refuse a type beside alternatives.
    const { type, items, ...rest } = schema;
    return {
      ...rest,
      anyOf: anyOf.map((branch) => (type && !branch.anyOf ? { type, ...(items && { items }), ...branch } : branch)),
    };
  }

  return visit(root, 0);
}

/** Gemini refuses `required` with a name that is not among the properties. */
function withKnownRequired(schema: Schema): Schema {
  const { properties, items, anyOf } = schema;
  const required = schema.required?.filter((name) => Object.hasOwn(properties ?? {}, name));
  const entries = Object.entries(properties ?? {}).map(([name, one]) => [name, withKnownRequired(one)]);
  return {
    ...schema,
    properties: properties && Object.fromEntries(entries),
    items: items && withKnownRequired(items),
    anyOf: anyOf?.map(withKnownRequired),
    required: required?.length ? required : undefined,
  };
}

/** Always an object with properties. A large schema loses its deeper levels, and one that is still too large throws. */
export function portableSchema(raw: unknown): Schema {
  for (const depth of DEPTHS) {
    const { properties = {}, required, additionalProperties, description } = flattened(rewrite(raw, depth));
    const schema = { type: "object", description, properties, required, additionalProperties };
    const text = JSON.stringify(withKnownRequired(schema));
    if (text.length <= MAX_CHARS) return JSON.parse(text);
  }
  throw new Error(`its schema has more than ${MAX_CHARS} characters`);
}
