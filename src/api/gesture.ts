import * as z from "zod";
import type { Tool } from "./contract.ts";

/** A tool that is a `gesture`. It gets the parameter `done`, by which the model says that nothing need follow. */
export function defineGesture<Shape extends z.ZodRawShape>(tool: Omit<Tool<z.ZodObject<Shape>>, "gesture">): Tool {
  return {
    ...tool,
    gesture: true,
    parameters: tool.parameters.extend({ done: z.boolean().optional() }),
    async run(args: z.output<z.ZodObject<Shape>> & { done?: boolean }, turn) {
      const result = await tool.run(args, turn);
      if (args.done) turn.end();
      return result;
    },
  };
}
