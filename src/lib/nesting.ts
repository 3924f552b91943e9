/** Far more than any real input has, and far less than overflows the stack of code that walks it. */
export const MAX_DEPTH = 100;

export const TOO_DEEP: string = `nested more than ${MAX_DEPTH} levels deep`;

/** Whether lists and objects lie more than `levels` deep in one another. It looks no deeper than that. */
export function isTooDeep(value: unknown, levels: number = MAX_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isTooDeep(inner, levels - 1));
}
