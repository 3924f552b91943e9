// Vectors at a byte for each dimension, and sketches of them at a bit, of which a million can be scanned for a question.

export type Vector = Int8Array;

/** Of a longer vector, the first dimensions. */
const SKETCH_BITS = 384;
const WORDS = SKETCH_BITS / 32;
/** A vector is passed over if its first third alone differs in so many bits more than its share. */
const SLACK = 8;

export function packed(values: number[]): Vector {
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  return new Int8Array(values.map((value) => Math.round((127 * value) / largest)));
}

export function cosine(a: Vector, b: Vector): number {
  let [product, squaresA, squaresB] = [0, 0, 0];
  for (let at = 0; at < a.length; at++) {
    const x = a[at] ?? 0;
    const y = b[at] ?? 0;
    product += x * y;
    squaresA += x * x;
    squaresB += y * y;
  }
  return product / (Math.sqrt(squaresA * squaresB) || 1);
}

/** Many vectors: for each, on which side of their centre it lies in each dimension. */
export interface Sketch {
  ids: Float64Array;
  centre: Float32Array;
  bits: Int32Array;
}

/** The start of a vector of length 1. */
export function directionOf(vector: Vector): Float32Array {
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0)) || 1;
  const direction = new Float32Array(SKETCH_BITS);
  for (let at = 0; at < Math.min(SKETCH_BITS, vector.length); at++) direction[at] = (vector[at] ?? 0) / length;
  return direction;
}

function sidesOf(direction: Float32Array, centre: Float32Array): Int32Array {
  const words = new Int32Array(WORDS);
  for (let at = 0; at < SKETCH_BITS; at++) {
    if ((direction[at] ?? 0) > (centre[at] ?? 0)) words[at >> 5] = (words[at >> 5] ?? 0) | (1 << at);
  }
  return words;
}

function viewOf(buffer: ArrayBufferLike): Sketch {
  const count = (buffer.byteLength - 4 * SKETCH_BITS) / (8 + 4 * WORDS);
  return {
    ids: new Float64Array(buffer, 0, count),
    centre: new Float32Array(buffer, 8 * count, SKETCH_BITS),
    bits: new Int32Array(buffer, 8 * count + 4 * SKETCH_BITS),
  };
}

export function sketchBytes(items: { id: number; vector: Vector }[]): Buffer {
  const buffer = new ArrayBuffer(4 * SKETCH_BITS + items.length * (8 + 4 * WORDS));
  const { ids, centre, bits } = viewOf(buffer);
  const directions = items.map(({ vector }) => directionOf(vector));
  ids.set(items.map(({ id }) => id));
  for (const direction of directions) {
    for (let at = 0; at < SKETCH_BITS; at++) centre[at] = (centre[at] ?? 0) + (direction[at] ?? 0) / items.length;
  }
  for (const [at, direction] of directions.entries()) bits.set(sidesOf(direction, centre), at * WORDS);
  return Buffer.from(buffer);
}

/** A copy, since a driver's bytes need not be aligned. */
export function sketchIn(bytes: Uint8Array): Sketch {
  return viewOf(new Uint8Array(bytes).buffer);
}

/** The number of ones in each of its four bytes. */
function onesByByte(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return (nibbles + (nibbles >>> 4)) & 0x0f0f0f0f;
}

/** In how many of 128 bits a vector differs from the wanted ones. */
function thirdOfDistance(bits: Int32Array, start: number, wanted: Int32Array, word: number): number {
  const ones =
    onesByByte((bits[start + word] as number) ^ (wanted[word] as number)) +
    onesByByte((bits[start + word + 1] as number) ^ (wanted[word + 1] as number)) +
    onesByByte((bits[start + word + 2] as number) ^ (wanted[word + 2] as number)) +
    onesByByte((bits[start + word + 3] as number) ^ (wanted[word + 3] as number));
  return Math.imul(ones, 0x01010101) >>> 24;
}

/** Keeps the ids whose bits differ least from a question's, over any number of sketches. */
export class Shortlist {
  readonly #byDistance: number[][] = Array.from({ length: SKETCH_BITS + 1 }, () => []);
  readonly #direction: Float32Array;
  #count = 0;

  constructor(
    question: Vector,
    private readonly size: number,
  ) {
    this.#direction = directionOf(question);
  }

  scan({ ids, centre, bits }: Sketch): void {
    const wanted = sidesOf(this.#direction, centre);
    const lists = this.#byDistance;
    const hopeless = Math.ceil(lists.length / 3) + SLACK;
    for (let at = 0, start = 0; start < bits.length; at++, start += WORDS) {
      const first = thirdOfDistance(bits, start, wanted, 0);
      if (first > hopeless) continue;
      const distance = first + thirdOfDistance(bits, start, wanted, 4) + thirdOfDistance(bits, start, wanted, 8);
      if (distance >= lists.length) continue;
      lists[distance]?.push(ids[at] ?? 0);
      this.#count++;
    }
    while (this.#count - (lists.at(-1)?.length ?? 0) >= this.size) this.#count -= lists.pop()?.length ?? 0;
  }

  get ids(): number[] {
    return this.#byDistance.flat().slice(0, this.size);
  }
}
