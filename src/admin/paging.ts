export interface Paging {
  offset: number;
  limit: number;
}

export interface Page<Item> {
  items: Item[];
  /** The offset of the next page, if there is one. */
  next?: number;
}

/** From items that start at the offset, and go past the limit if there are more. */
export function paged<Item>(items: Item[], { offset, limit }: Paging): Page<Item> {
  return { items: items.slice(0, limit), next: items.length > limit ? offset + limit : undefined };
}
