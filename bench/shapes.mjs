// The work of the sides whose workflows are plain functions. Temporal bundles this file, so it imports nothing.

export const range = (length) => Array.from({ length }, (_, at) => at);

/** Each step echoes one more than the step before, so the result is `steps`. */
export async function inChain(steps, echo) {
  let value = 0;
  for (let done = 0; done < steps; done++) value = await echo(value + 1);
  return value;
}

/** The calls start in the order of the items, however they end, so a replay makes the same ones. */
export async function inLanes(items, lanes, call) {
  const results = [];
  let next = 0;
  const lane = async () => {
    for (let at = next++; at < items.length; at = next++) results[at] = await call(items[at]);
  };
  await Promise.all(range(lanes).map(lane));
  return results;
}
