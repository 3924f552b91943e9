/** An escaped backslash, an escaped surrogate pair, or (captured) half of one. */
const ESCAPES = /\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)/gi;

/** Both OpenAI protocols send arguments as JSON inside a string. llama.cpp parses it, and refuses half a pair. */
export function wellFormedArguments(json: string): string {
  return json.replace(ESCAPES, (escaped, half) => (half ? "\ufffd" : escaped));
}
