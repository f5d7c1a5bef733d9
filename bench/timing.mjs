import { range } from './shapes.mjs';

export async function timed(work) {
  const start = performance.now();
  const value = await work();
  return { ms: performance.now() - start, value };
}

/** The timed work of a side, from its way to run one workflow of each kind. */
export function timedWork({ chain, wide, orders }) {
  return {
    chain: (size) => timed(() => chain(size)),
    wide: (size) => timed(() => wide(size)),
    orders: (size) => timed(() => orders(size)),
    plans: ({ plans, steps }) => timed(() => Promise.all(range(plans).map(() => chain({ steps })))),
  };
}
