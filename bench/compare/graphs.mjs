import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { range } from '../shapes.mjs';

const schema = z.array(z.object({ id: z.string(), needs: z.array(z.string()), seconds: z.number().min(0) })).min(1);

/** Node's timers go by a clock that is rounded to milliseconds. */
const timerSlackMs = 2;

export function readGraph(file) {
  try {
    const parsed = schema.safeParse(JSON.parse(readFileSync(file, 'utf8')));
    if (!parsed.success) throw new Error(z.prettifyError({ issues: parsed.error.issues.slice(0, 1) }));
    const graph = parsed.data;
    assert(new Set(graph.map(({ id }) => id)).size === graph.length, 'Two steps have the same id.');
    assert(criticalPath(graph, 'seconds') > 0, 'No step takes any time.');
    return graph;
  } catch (error) {
    throw new Error(`${file} must hold a graph, as [{"id", "needs", "seconds"}]. ${error.message}`, { cause: error });
  }
}

/** Ten levels, with many short steps and a few long ones, as in a data pipeline. The same on every call. */
export function generateGraph(steps) {
  let seed = 20_240_229;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const width = Math.ceil(steps / 10);
  return range(steps).map((at) => {
    const levelBefore = (Math.floor(at / width) - 1) * width;
    const needs = levelBefore < 0 ? [] : range(2).map(() => `t${levelBefore + Math.floor(random() * width)}`);
    return { id: `t${at}`, needs, seconds: 100 ** random() };
  });
}

export function criticalPath(graph, unit) {
  const steps = new Map(graph.map((step) => [step.id, step]));
  const ends = new Map();
  const endOf = (id) => {
    assert(steps.has(id), `No step has the id ${JSON.stringify(id)}.`);
    assert(ends.get(id) !== null, `The step ${JSON.stringify(id)} is in a cycle.`);
    if (!ends.has(id)) {
      ends.set(id, null);
      const step = steps.get(id);
      ends.set(id, Math.max(0, ...step.needs.map(endOf)) + step[unit]);
    }
    return ends.get(id);
  };
  return Math.max(...[...steps.keys()].map(endOf));
}

/** Sleeps of whole milliseconds, under ids that a plan accepts. */
export function scaleGraph(graph, pathMs) {
  const factor = pathMs / criticalPath(graph, 'seconds');
  const ids = new Map(graph.map(({ id }, at) => [id, `s${at}`]));
  return graph.map(({ id, needs, seconds }) => ({
    id: ids.get(id),
    needs: [...new Set(needs)].map((need) => ids.get(need)),
    ms: Math.round(seconds * factor),
  }));
}

/** Goes by the times that the tool itself took, and not by the engine's account of them. */
export function verifyOrder(times, { graph }) {
  for (const { id, needs, ms } of graph) {
    const { start, end } = times.get(id);
    assert(end - start >= ms - timerSlackMs, `${id} slept too little.`);
    for (const need of needs) assert(start >= times.get(need).end, `${id} started before ${need} ended.`);
  }
}
