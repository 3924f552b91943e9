import fc from "fast-check";
import { expect, test } from "vitest";
import { packed, Shortlist, sketchBytes, sketchIn } from "../../../plugins/memory/meaning/vectors.ts";
import { VectorStore } from "../../../plugins/memory/store/vectors.ts";
import { deferred } from "../../support/helpers.ts";
import { World } from "../../support/world.ts";

function randomVectors(count: number, dimension: number, seed: number, offset = 0) {
  let state = seed;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647 - 0.5;
  };
  return Array.from({ length: count }, () => packed(Array.from({ length: dimension }, () => offset + random())));
}

test("a sketch shortlists a vector for itself, whatever the dimension and however much the vectors have in common", () => {
  fc.assert(
    fc.property(
      fc.constantFrom(64, 384, 1536),
      fc.integer({ min: 1, max: 999 }),
      fc.nat(3),
      (dimension, seed, offset) => {
        const vectors = randomVectors(60, dimension, seed, offset);
        const bytes = sketchBytes(vectors.map((vector, at) => ({ id: 2 ** 40 + at, vector })));
        const shortlist = new Shortlist(vectors[seed % 60], 2);
        shortlist.scan(sketchIn(Buffer.concat([Buffer.of(0), bytes]).subarray(1)));
        expect(shortlist.ids).toEqual([2 ** 40 + (seed % 60), expect.any(Number)]);
      },
    ),
    { numRuns: 20 },
  );
});

test("a store of thousands finds the nearest, and its sketches keep nothing of what is erased", async () => {
  const { promise, resolve } = deferred();
  await World.start({}, [{ name: "probe", setup: (host) => resolve(host.database()) ?? {} }]);
  const db = await promise;
  const [mine, theirs] = [1, 2].map((chatId) => new VectorStore(db, chatId, "messages"));
  const vectors = randomVectors(3250, 384, 7);
  const items = vectors.map((vector, at) => ({ id: at + 1, vector, senderId: at % 3, date: at }));
  for (let start = 0; start < items.length; start += 250) await mine.put(items.slice(start, start + 250));
  await theirs.put([{ ...items[0], id: 9001 }]);
  const sketched = async () =>
    (await db.selectFrom("memory_sketches").selectAll().execute()).flatMap(({ sketch }) => [...sketchIn(sketch).ids]);
  const nearest = async (wanted) => (await mine.nearest(wanted, 3)).map(([id]) => id);
  expect(await sketched()).toHaveLength(3000);
  const among = [1500, 3249, 2];
  const mixed = packed(
    [...vectors[0].keys()].map((n) => among.reduce((sum, at, rank) => sum + vectors[at][n] * (5 - rank), 0)),
  );
  expect(await nearest(mixed)).toEqual([1501, 3250, 3]);

  await mine.erase({ memberId: 1 });
  await mine.erase({ before: 1200 });
  await mine.remove([1501]);
  const kept = items.filter(({ id, senderId, date }) => senderId !== 1 && date >= 1200 && id !== 1501);
  expect((await sketched()).sort((a, b) => a - b)).toEqual(kept.map(({ id }) => id).filter((id) => id <= 3000));
  expect((await nearest(mixed)).filter((id) => among.includes(id - 1))).toEqual([3250]);
  await mine.erase();
  expect([await sketched(), await mine.first(1), await theirs.first(9)]).toEqual([[], [], [9001]]);
});
