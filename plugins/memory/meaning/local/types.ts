// What passes between the bot and the embedding model's process, and the little that this uses of its two packages.

export interface Job {
  folder: string;
  /** File URLs to import. */
  runtime: string;
  tokenizers: string;
}

export interface Answer {
  vector: number[];
  tokens: number;
}

/** Of a model's config.json. */
export interface Shape {
  model_type: string;
  hidden_act: string;
  hidden_size: number;
  num_attention_heads: number;
  num_hidden_layers: number;
  layer_norm_eps: number;
  pad_token_id: number;
}

/** Where a tensor lies in a safetensors file. */
export interface Stored {
  dtype: string;
  shape: number[];
  start: number;
  length: number;
}

export interface Runtime {
  Tensor: new (type: "int32", values: Int32Array, shape: number[]) => object;
  InferenceSession: {
    create(
      model: Uint8Array,
      options: object,
    ): Promise<{ run(inputs: Record<string, object>): Promise<{ vector: { data: Float32Array } }> }>;
  };
}

export interface Tokenizers {
  Tokenizer: new (json: unknown, config: unknown) => { encode(text: string): { ids: number[] } };
}
