export class TooLargeError extends Error {
  constructor(maxBytes: number) {
    super(`it is larger than the limit of ${Math.round(maxBytes / 2 ** 20)} MB`);
  }
}

/** Reads up to `maxBytes` of a body and drops the connection if there is more. */
export async function readStart(
  response: Pick<Response, "body">,
  maxBytes: number,
): Promise<{ bytes: Buffer; whole: boolean }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, maxBytes)), whole: size <= maxBytes };
}

/** Reads a whole body, or throws as soon as it passes `maxBytes`. */
export async function readBody(response: Pick<Response, "body">, maxBytes: number): Promise<Buffer> {
  const { bytes, whole } = await readStart(response, maxBytes);
  if (!whole) throw new TooLargeError(maxBytes);
  return bytes;
}
