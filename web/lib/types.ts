import type * as z from "zod";
import type * as shapes from "../../src/console/shapes.ts";

type Shapes = typeof shapes;

/** What the API gives, by the name of its schema. */
export type Of<Name extends Exclude<keyof Shapes, "pageOf">> = z.output<Shapes[Name]>;

export interface Items<Item> {
  items: Item[];
  next?: number;
}
