// The page's address is all after the #, so it survives a reload under any sub-path, with no help from the server.
import { useSyncExternalStore } from "preact/compat";
import type { Query } from "./api.ts";

export interface Route {
  parts: string[];
  query: URLSearchParams;
}

function subscribe(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function useHash(): string {
  return useSyncExternalStore(subscribe, () => location.hash);
}

function parse(hash: string): Route {
  const [path = "", search] = hash.slice(1).split("?");
  return { parts: path.split("/").filter(Boolean), query: new URLSearchParams(search) };
}

export function useRoute(): Route {
  return parse(useHash());
}

/** The present address with a part of its query changed. Any change but a turn of the page goes back to the first. */
export function withQuery(changes: Query): string {
  const { parts, query } = parse(location.hash);
  for (const [name, value] of Object.entries({ offset: undefined, ...changes })) {
    if (value) query.set(name, String(value));
    else query.delete(name);
  }
  return `#/${parts.join("/")}${String(query) && `?${query}`}`;
}

export function setQuery(changes: Query): void {
  location.replace(withQuery(changes));
}
