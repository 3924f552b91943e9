/** How often the event loop went round while the work ran: each time, other chats could be served. */
export async function loopTurnsDuring(work: () => Promise<unknown>) {
  let turns = 0;
  let next = setImmediate(function count() {
    turns++;
    next = setImmediate(count);
  });
  await work().finally(() => clearImmediate(next));
  return turns;
}
