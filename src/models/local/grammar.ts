// A tool's JSON Schema in the dialect from which the runtime makes a grammar. There every property is required and
// there is no `anyOf`. What it cannot hold, such as bounds and patterns, is left to the tool's own check.

export interface Schema {
  type?: string | string[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  enum?: unknown[];
  minItems?: number;
  maxItems?: number;
}

/** Each doubles the grammar. Any further optional property must be written, if only as null. */
const MOST_OMITTED = 5;
/** llama.cpp refuses a grammar with long counted repetitions. */
const MOST_COUNTED = 64;

const ANYTHING: Schema = {
  oneOf: [
    { type: ["string", "number", "boolean", "null"] },
    { type: "array" },
    { type: "object", additionalProperties: true },
  ],
};

function objectGrammar({ properties, required = [], additionalProperties: others }: Schema, omittable: number): Schema {
  if (!properties) {
    const additionalProperties = typeof others === "object" ? grammarOf(others, 0) : others !== false;
    return { type: "object", additionalProperties };
  }
  let forms: [string, Schema][][] = [[]];
  for (const [name, schema] of Object.entries(properties)) {
    const value = grammarOf(schema, 0);
    const withIt = (one: Schema): typeof forms => forms.map((form) => [...form, [name, one]]);
    if (required.includes(name)) forms = withIt(value);
    // Null is the way out for a model that has been steered into a property that it did not want. The tool drops it.
    else forms = [...(omittable-- > 0 ? forms : []), ...withIt({ oneOf: [value, { type: "null" }] })];
  }
  return { oneOf: forms.map((form) => ({ type: "object", properties: Object.fromEntries(form) })) };
}

/** Only the arguments' own properties can be left out, since the forms of nested objects would multiply. */
export function grammarOf(schema: Schema, omittable: number = MOST_OMITTED): Schema {
  const { type, anyOf, items = {}, minItems = 0, maxItems = Infinity } = schema;
  if (schema.enum) return { enum: schema.enum };
  if (anyOf) return { oneOf: anyOf.map((form) => grammarOf(form, 0)) };
  if (type === "object") return objectGrammar(schema, omittable);
  if (type !== "array") return type ? { type } : ANYTHING;
  const counts = { minItems: Math.min(minItems, MOST_COUNTED), ...(maxItems <= MOST_COUNTED && { maxItems }) };
  return { type, items: grammarOf(items, 0), ...counts };
}
