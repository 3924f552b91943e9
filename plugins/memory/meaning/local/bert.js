// The encoder that BERT and XLM-RoBERTa share, for one text. Built here, a model runs from the safetensors that
// sentence-transformers saves, and needs no converted copy.
import { open } from "node:fs/promises";
import { join } from "node:path";
import { Graph } from "./onnx.js";

/** @typedef {import("./types.ts").Shape} Shape */
/** @typedef {import("./types.ts").Stored} Stored */

const WEIGHTS = "model.safetensors";
const MAX_HEADER_BYTES = 2 ** 20;

/** The file starts with the length of a JSON header, and the tensors follow that. @param {string} folder */
async function tensorsIn(folder) {
  const file = await open(join(folder, WEIGHTS));
  const { buffer } = await file.read({ buffer: Buffer.alloc(MAX_HEADER_BYTES) }).finally(() => file.close());
  const end = 8 + buffer.readUInt32LE();
  const header = JSON.parse(buffer.toString("utf8", 8, end));
  return /** @type {(name: string) => Stored} */ (name) => {
    if (!header[name]) throw new Error(`${WEIGHTS} has no ${name}`);
    const { dtype, shape, data_offsets: offsets } = header[name];
    return { dtype, shape, start: end + offsets[0], length: offsets[1] - offsets[0] };
  };
}

/**
 * From the inputs `tokens` and `positions` to the output `vector`: the first token's state, or the mean of all.
 * @type {(folder: string, shape: Shape, pooling: "first" | "mean") => Promise<Buffer>}
 */
export async function encoderIn(folder, shape, pooling) {
  if (!["bert", "xlm-roberta"].includes(shape.model_type) || shape.hidden_act !== "gelu")
    throw new Error(`it is of the type ${shape.model_type}, and only bert and xlm-roberta run here`);
  const [graph, tensor] = [new Graph(), await tensorsIn(folder)];
  const [width, heads] = [shape.hidden_size, shape.num_attention_heads];

  /** @type {(name: string) => string} */
  const weight = (name) => graph.asFloat(graph.stored(WEIGHTS, tensor(name)));
  /** Only the rows that are looked up are read. @type {(table: string, ids: string) => string} */
  const rows = (table, ids) =>
    graph.asFloat(graph.node("Gather", [graph.stored(WEIGHTS, tensor(`embeddings.${table}_embeddings.weight`)), ids]));
  /** @type {(name: string, input: string) => string} */
  const dense = (name, input) =>
    graph.node("Gemm", [input, weight(`${name}.weight`), weight(`${name}.bias`)], { transB: 1 });
  /** @type {(name: string, a: string, b: string) => string} */
  const normedSum = (name, a, b) => {
    const inputs = [graph.node("Add", [a, b]), weight(`${name}.LayerNorm.weight`), weight(`${name}.LayerNorm.bias`)];
    return graph.node("LayerNormalization", inputs, { epsilon: shape.layer_norm_eps });
  };

  /** @type {(name: string, input: string) => string} */
  function attention(name, input) {
    /** @type {(part: string, perm: number[]) => string} */
    const byHead = (part, perm) => {
      const split = graph.node("Reshape", [dense(`${name}.self.${part}`, input), graph.integers(0, heads, -1)]);
      return graph.node("Transpose", [split], { perm });
    };
    const products = graph.node("MatMul", [byHead("query", [1, 0, 2]), byHead("key", [1, 2, 0])]);
    const shares = graph.node("Softmax", [graph.node("Mul", [products, graph.float((width / heads) ** -0.5)])]);
    const mixed = graph.node("Transpose", [graph.node("MatMul", [shares, byHead("value", [1, 0, 2])])], {
      perm: [1, 0, 2],
    });
    const joined = graph.node("Reshape", [mixed, graph.integers(0, width)]);
    return normedSum(`${name}.output`, dense(`${name}.output.dense`, joined), input);
  }

  const placed = graph.node("Add", [rows("word", "tokens"), rows("position", "positions")]);
  let states = normedSum("embeddings", placed, rows("token_type", graph.integers(0)));
  for (let layer = 0; layer < shape.num_hidden_layers; layer++) {
    const name = `encoder.layer.${layer}`;
    const attended = attention(`${name}.attention`, states);
    const widened = graph.node("Gelu", [dense(`${name}.intermediate.dense`, attended)]);
    states = normedSum(`${name}.output`, dense(`${name}.output.dense`, widened), attended);
  }
  graph.node(pooling === "first" ? "Gather" : "ReduceMean", [states, graph.integers(0)], {}, "vector");
  return graph.bytes(["tokens", "positions"], "vector");
}
