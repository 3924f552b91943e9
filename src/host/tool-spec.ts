import * as z from "zod";
import type { Tool } from "../api/contract.ts";
import type { ToolSpec } from "../api/model.ts";

const specs = new WeakMap<Tool, ToolSpec>();

/** A tool as the model sees it: a flat JSON Schema, without the keywords that strict gateways refuse. */
export function specOf(tool: Tool): ToolSpec {
  const known = specs.get(tool);
  if (known) return known;
  const { $schema: _, ...parameters } =
    tool.jsonSchema ??
    z.toJSONSchema(tool.parameters, {
      io: "input",
      unrepresentable: "any",
      override: ({ jsonSchema }) => {
        // zod bounds every integer by the safe range, which tells a model nothing.
        if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
        if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      },
    });
  const spec = { name: tool.name, description: tool.description, parameters };
  specs.set(tool, spec);
  return spec;
}
