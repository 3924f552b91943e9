import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { portableSchema } from "../../src/host/tool-schema.ts";
import { shownOf } from "../../src/host/tool-spec.ts";
import { faultInTools } from "../support/tool-faults.ts";

const TEXT = { type: "string" };
const tool = (jsonSchema, name = "look") => ({ name, description: "", parameters: z.any(), jsonSchema, run: () => "" });
const member = (schema, more = {}) => portableSchema({ properties: { it: schema }, ...more }).properties.it;

test("alternatives at the top become one object, which demands what all of them demand", () => {
  const branch = (kind: string) => ({ properties: { kind: { const: kind }, [kind]: TEXT }, required: ["kind", kind] });
  const kind = { anyOf: ["a", "b"].map((value) => ({ ...TEXT, enum: [value] })) };
  expect(portableSchema({ oneOf: [branch("a"), branch("b")], allOf: [{ properties: { c: TEXT } }] })).toEqual({
    type: "object",
    properties: { kind, a: TEXT, b: TEXT, c: TEXT },
    required: ["kind"],
  });
});

test.each([
  [{ type: "array" }, { type: "array", items: {} }],
  [
    { type: "array", items: [TEXT, TEXT] },
    { type: "array", items: TEXT },
  ],
  [{ type: ["string", "null"] }, { anyOf: [TEXT, { type: "null" }] }],
  [{ enum: [1, 2] }, { type: "number", description: "One of [1,2]" }],
  [
    { ...TEXT, format: "uri", required: true, pattern: "(?=a)" },
    { ...TEXT, description: "Format: uri" },
  ],
  [
    { ...TEXT, pattern: "^\\d+$", minLength: 1 },
    { ...TEXT, pattern: "^\\d+$", minLength: 1 },
  ],
  [
    { $ref: "#/$defs/name", description: "Whose" },
    { ...TEXT, description: "Whose" },
  ],
  [{ $ref: "#/$defs/absent" }, {}],
])("%j is shown as %j", (given, shown) => {
  expect(member(given, { $defs: { name: TEXT } })).toEqual(shown);
});

test("a schema that refers to itself many times stays small, and keeps its first level", () => {
  const properties = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`p${n}`, { $ref: "#" }]));
  const shown = portableSchema({ type: "object", properties: { ...properties, last: TEXT } });
  expect(JSON.stringify(shown).length).toBeLessThanOrEqual(20_000);
  expect(shown.properties.last).toEqual(TEXT);
});

test("arguments get their own names back, and lose a null only where it is not allowed", () => {
  const rows = { type: "array", items: { properties: { note: TEXT } } };
  const { spec, parameters } = shownOf(
    tool({ properties: { "page[size]": TEXT, a: TEXT, b: { ...TEXT, nullable: true }, rows } }),
  );
  const [size] = Object.keys(spec.parameters.properties);
  expect(parameters.parse({ [size]: "5", a: null, b: null, rows: [{ note: null }] })).toEqual({
    "page[size]": "5",
    b: null,
    rows: [{}],
  });
});

test("whatever its name and schema, a tool is shown in a form that providers take", () => {
  const name = fc.constantFrom("a", "b", "名", "$top", "required", "default", "properties", "constructor", "");
  const type = fc.constantFrom("object", "array", "string", "null", "int");
  const { schema } = fc.letrec((tie) => {
    const some = fc.oneof({ maxDepth: 3, depthIdentifier: "schema" }, fc.jsonValue({ maxDepth: 1 }), tie("schema"));
    const list = fc.array(some, { maxLength: 2 });
    const keywords = {
      type: fc.oneof(type, fc.array(type, { maxLength: 2 })),
      properties: fc.dictionary(name, some, { maxKeys: 2 }),
      required: fc.oneof(fc.array(name, { maxLength: 3 }), fc.boolean()),
      items: fc.oneof(some, list),
      anyOf: list,
      allOf: list,
      enum: fc.array(fc.jsonValue({ maxDepth: 0 }), { maxLength: 2 }),
      $ref: fc.constantFrom("#/properties/a", "#/items", "other.json"),
    };
    return { schema: fc.record(keywords, { requiredKeys: [] }) };
  });
  fc.assert(
    fc.property(schema, fc.stringMatching(/^[\w-]{1,64}$/), (jsonSchema, toolName) => {
      expect(faultInTools([shownOf(tool(jsonSchema, toolName)).spec])).toBeUndefined();
    }),
    { numRuns: 200 },
  );
});
