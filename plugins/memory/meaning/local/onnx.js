// Writes an ONNX graph whose weights stay in a safetensors file, which the runtime maps into memory.
// The numbers are those of the fields and types in onnx.proto.

/** @typedef {import("./types.ts").Stored} Stored */
/** @typedef {[field: number, value: number | string | Buffer]} Field */

/** @type {Record<string, number>} */
const TYPES = { F32: 1, I32: 6, I64: 7, F16: 10, BF16: 16 };
const [IR_VERSION, OPSET, EXTERNAL] = [9, 20, 1];

/** @type {(value: number) => Buffer} */
function varint(value) {
  return value < 128 ? Buffer.of(value) : Buffer.of((value % 128) + 128, ...varint(Math.floor(value / 128)));
}

/** @type {(...fields: Field[]) => Buffer} */
function message(...fields) {
  const parts = fields.flatMap(([field, value]) => {
    if (typeof value === "number") return [varint(field * 8), varint(value)];
    return [varint(field * 8 + 2), varint(Buffer.byteLength(value)), Buffer.from(value)];
  });
  return Buffer.concat(parts);
}

/** @type {(field: number, values: Field[1][]) => Field[]} */
const each = (field, values) => values.map((value) => [field, value]);

/** @type {(name: string, value: number | number[]) => Buffer} */
function attribute(name, value) {
  if (Array.isArray(value)) return message([1, name], [20, 7], ...each(8, value));
  if (Number.isInteger(value)) return message([1, name], [20, 2], [3, value]);
  return Buffer.concat([message([1, name], [20, 1]), varint(2 * 8 + 5), Buffer.from(Float32Array.of(value).buffer)]);
}

/** @type {(name: string, type: string) => Buffer} */
const port = (name, type) => message([1, name], [2, message([1, message([1, TYPES[type] ?? 0])])]);

/** Each method adds a value to the graph and gives its name. */
export class Graph {
  /** @type {Field[]} */
  #fields = [];

  /** @param {string} type @param {number[]} shape @param {Field[]} data */
  #tensor(type, shape, data) {
    const name = `v${this.#fields.length}`;
    this.#fields.push([5, message(...each(1, shape), [2, TYPES[type] ?? 0], [8, name], ...data)]);
    return name;
  }

  /** @param {string} file @param {Stored} stored */
  stored(file, { dtype, shape, start, length }) {
    const place = Object.entries({ location: file, offset: start, length });
    const entries = place.map(([key, value]) => message([1, key], [2, String(value)]));
    return this.#tensor(dtype, shape, [...each(13, entries), [14, EXTERNAL]]);
  }

  /** @param {number[]} values */
  integers(...values) {
    return this.#tensor("I64", [values.length], [[9, Buffer.from(BigInt64Array.from(values, BigInt).buffer)]]);
  }

  /** @param {number} value */
  float(value) {
    return this.#tensor("F32", [], [[9, Buffer.from(Float32Array.of(value).buffer)]]);
  }

  /** @param {string} operator @param {string[]} inputs @param {Record<string, number | number[]>} attributes */
  node(operator, inputs, attributes = {}, name = `v${this.#fields.length}`) {
    const written = Object.entries(attributes).map(([key, value]) => attribute(key, value));
    this.#fields.push([1, message(...each(1, inputs), [2, name], [4, operator], ...each(5, written))]);
    return name;
  }

  /** @param {string} value */
  asFloat(value) {
    return this.node("Cast", [value], { to: TYPES.F32 ?? 0 });
  }

  /** The model, from lists of integers to one of floats. @param {string[]} inputs @param {string} output */
  bytes(inputs, output) {
    const ports = each(
      11,
      inputs.map((name) => port(name, "I32")),
    );
    const graph = message(...this.#fields, [2, "model"], ...ports, [12, port(output, "F32")]);
    return message([1, IR_VERSION], [8, message([2, OPSET])], [7, graph]);
  }
}
