import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { sparse } from "../../src/lib/sparse.ts";

test("it accepts, refuses and reads what the whole schema does", () => {
  const schema = z.object({
    id: z.int(),
    name: z.string().optional(),
    kind: z.string().default("plain"),
    size: z.number().default(1).optional(),
    inner: z.object({ on: z.boolean() }).optional(),
  });
  const quick = sparse(schema);
  const value = fc.constantFrom(1, 1, "a", null, { on: true }, {});
  const given = fc.dictionary(fc.constantFrom(...Object.keys(schema.shape), "other", "constructor"), value);
  const property = fc.property(
    fc.oneof(
      given,
      given.map((rest) => ({ ...rest, id: 1 })),
      value,
    ),
    (input) => {
      const [whole, narrowed] = [schema.safeParse(input), quick.safeParse(input)];
      expect([narrowed.success, narrowed.data]).toEqual([whole.success, whole.data]);
    },
  );
  fc.assert(property, { seed: 18, numRuns: 500 });
});
