// What one provider or another refuses in a request's tools.
const TYPES = [undefined, "object", "array", "string", "number", "integer", "boolean", "null"];

function faultInSchema(schema): string | undefined {
  if (typeof schema !== "object" || !schema || Array.isArray(schema)) return "a schema is not an object";
  const { type, items, properties = {}, required = [], anyOf = [], enum: values = [] } = schema;
  const unknown = ["$ref", "$schema", "allOf", "oneOf", "const", "prefixItems"].find((key) => key in schema);
  if (unknown) return `unknown keyword ${unknown}`;
  if (!TYPES.includes(type)) return `unknown type ${type}`;
  if (type === "array" && !items) return "array schema missing items";
  if (!Array.isArray(required) || required.some((name) => !Object.hasOwn(properties, name)))
    return "a required property is not defined";
  if (values.some((value) => typeof value !== "string")) return "enum is only allowed for strings";
  if (typeof schema.exclusiveMinimum === "boolean") return "the schema must match draft 2020-12";
  return [...Object.values(properties), ...anyOf, ...(items ? [items] : [])].map(faultInSchema).find(Boolean);
}

export function faultInTools(tools): string | undefined {
  if (tools.length > 128) return "too many tools";
  if (new Set(tools.map(({ name }) => name)).size < tools.length) return "tool names must be unique";
  for (const { name, parameters } of tools) {
    if (!/^[a-zA-Z][\w-]{0,63}$/.test(name)) return `invalid function name ${name}`;
    if (parameters.type !== "object" || !parameters.properties) return `${name}: object schema missing properties`;
    if (["anyOf", "enum", "not"].some((key) => key in parameters)) return `${name}: alternatives at the top level`;
    if (Object.keys(parameters.properties).some((key) => !/^[\w.-]{1,64}$/.test(key))) return `${name}: invalid key`;
    const fault = faultInSchema(parameters);
    if (fault) return `${name}: ${fault}`;
  }
}
