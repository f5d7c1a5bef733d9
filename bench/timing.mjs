import { range } from './shapes.mjs';

export async function timed(work) {
  const start = performance.now();
  const value = await work();
  return { ms: performance.now() - start, value };
}

/** The timed work of a side, from its way to run one chain and one wide workflow. */
export function timedWork({ chain, wide }) {
  return {
    chain: (size) => timed(() => chain(size)),
    wide: (size) => timed(() => wide(size)),
    plans: ({ plans, steps }) => timed(() => Promise.all(range(plans).map(() => chain({ steps })))),
  };
}
