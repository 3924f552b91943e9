export const HEAD_BYTES = 700_000;
export const TAIL_BYTES = 300_000;
export const MAX_RESULT_CHARS = 4000;
export const TO_SEE_MORE = "to see it all, write it to a file and print that in parts";

/** The start and end of a command's output, with the size of the gap between them. */
export function outputText(kept: Uint8Array, totalBytes: number): string {
  const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
  if (totalBytes <= kept.length) return decode(kept);
  const gap = `\n[… ${totalBytes - kept.length} bytes dropped; ${TO_SEE_MORE} …]\n`;
  return decode(kept.subarray(0, HEAD_BYTES)) + gap + decode(kept.subarray(HEAD_BYTES));
}

/** Keeps the start and the end of a stream of any length. */
export class BoundedOutput {
  #kept = Buffer.allocUnsafe(HEAD_BYTES + TAIL_BYTES);
  #length = 0;
  #total = 0;

  add(chunk: Buffer): void {
    this.#total += chunk.length;
    const fitted = chunk.copy(this.#kept, this.#length);
    this.#length += fitted;
    const rest = chunk.subarray(fitted).subarray(-TAIL_BYTES);
    if (!rest.length) return;
    this.#kept.copyWithin(HEAD_BYTES, HEAD_BYTES + rest.length);
    rest.copy(this.#kept, this.#length - rest.length);
  }

  get text(): string {
    return outputText(this.#kept.subarray(0, this.#length), this.#total);
  }
}
