import { LRUCache } from "lru-cache";
import * as z from "zod";

const SHAPES_KEPT = 64;

/** Reads as `schema` does. Of its many optional keys it tries only those that are there, which is far quicker. */
export function sparse<Schema extends z.ZodObject>(schema: Schema): z.ZodType<z.output<Schema>> {
  const byKeys = new LRUCache<string, z.ZodObject>({ max: SHAPES_KEPT });
  const mayBeLeftOut = (field: z.ZodType): boolean =>
    field instanceof z.ZodOptional && field.parse(undefined) === undefined;

  function schemaFor(given: object): z.ZodObject {
    const keys = Object.keys(given).filter((key) => Object.hasOwn(schema.shape, key));
    const name = keys.join();
    const known = byKeys.get(name);
    if (known) return known;
    const wanted = Object.entries(schema.shape).filter(([key, field]) => keys.includes(key) || !mayBeLeftOut(field));
    const narrowed = z.object(Object.fromEntries(wanted));
    byKeys.set(name, narrowed);
    return narrowed;
  }

  return z.transform((given, context) => {
    const { data, error } = schemaFor(Object(given)).safeParse(given);
    for (const { message, path } of error?.issues ?? [])
      context.issues.push({ code: "custom", message, path, input: given });
    return data as z.output<Schema>;
  });
}
