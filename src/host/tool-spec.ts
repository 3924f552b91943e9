import { createHash } from "node:crypto";
import * as z from "zod";
import type { Tool } from "../api/contract.ts";
import type { ToolSpec } from "../api/model.ts";
import { storable } from "../lib/text/clip.ts";
import { withoutNulls } from "./tool-arguments.ts";
import { portableSchema, type Schema } from "./tool-schema.ts";

/** A tool as the model sees it, and the way back from the model's arguments to the tool's. */
export interface ShownTool {
  spec: ToolSpec;
  parameters: z.ZodType;
  /** The length of the spec as JSON. */
  chars: number;
}

const MAX_NAME_CHARS = 64;
/** Anthropic's rule. */
const PARAMETER_NAME = /^[\w.-]{1,64}$/;

const known = new WeakMap<Tool, ShownTool>();

const hashOf = (name: string): string => createHash("sha256").update(name).digest("hex").slice(0, 6);

const withHash = (stem: string, name: string): string => `${stem.slice(0, MAX_NAME_CHARS - 7)}_${hashOf(name)}`;

/** Some providers want a letter first. A group's rules stay under the tool's own name. */
function shownName(name: string): string {
  if (/^[a-z]/i.test(name)) return name;
  const lettered = `t_${name}`;
  return lettered.length > MAX_NAME_CHARS ? withHash(lettered, name) : lettered;
}

function shownParameter(name: string): string {
  return PARAMETER_NAME.test(name) ? name : withHash(name.replace(/[^\w.-]+/g, "_"), name);
}

function withShownParameters({ properties = {}, required, ...rest }: Schema): Schema {
  const renamed = Object.entries(properties).map(([name, schema]) => {
    const shown = shownParameter(name);
    return [shown, shown === name ? schema : { ...schema, description: `${name} ${schema.description ?? ""}`.trim() }];
  });
  return {
    ...rest,
    properties: Object.fromEntries(renamed),
    ...(required && { required: required.map(shownParameter) }),
  };
}

function schemaOf({ jsonSchema, parameters }: Tool): Schema {
  return portableSchema(
    jsonSchema ??
      z.toJSONSchema(parameters, {
        io: "input",
        unrepresentable: "any",
        override: ({ jsonSchema }) => {
          // zod bounds every integer by the safe range, which tells a model nothing.
          if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
          if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
          // Nor need it be told that a text is not empty, or a count not negative. The call is checked all the same.
          if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
          if (jsonSchema.minimum === 0 && jsonSchema.maximum === undefined) delete jsonSchema.minimum;
          if (jsonSchema.exclusiveMinimum === 0) delete jsonSchema.exclusiveMinimum;
        },
      }),
  );
}

function show(tool: Tool): ShownTool {
  const schema = schemaOf(tool);
  const ownNames = new Map(Object.keys(schema.properties ?? {}).map((name) => [shownParameter(name), name]));
  const restore = (args: unknown): unknown => {
    const entries = Object.entries(Object(args)).map(([name, value]) => [ownNames.get(name) ?? name, value]);
    return withoutNulls(Object.fromEntries(entries), schema);
  };
  const spec = { name: shownName(tool.name), description: tool.description, parameters: withShownParameters(schema) };
  // Half a surrogate pair anywhere makes providers refuse the request.
  const text = JSON.stringify(spec, (_, value) => (typeof value === "string" ? storable(value) : value));
  return { spec: JSON.parse(text), parameters: z.preprocess(restore, tool.parameters), chars: text.length };
}

export function shownOf(tool: Tool): ShownTool {
  const shown = known.get(tool) ?? show(tool);
  known.set(tool, shown);
  return shown;
}
