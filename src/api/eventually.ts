export type Eventually<Value> = Value | Promise<Value>;
// biome-ignore lint/suspicious/noConfusingVoidType: a handler with nothing to say need not return undefined
export type Maybe<Value> = Eventually<Value | undefined | void>;
