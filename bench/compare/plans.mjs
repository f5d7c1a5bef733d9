import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { limits } from '../../dist/limits.js';
import { range } from '../shapes.mjs';

const echo = (id, value, tool = 'bench.echo') => ({ id, tool, args: { value } });

export const chainPlan = ({ steps, tool }) => ({
  steps: range(steps).map((at) => echo(`s${at}`, at === 0 ? 1 : `\${{ steps.s${at - 1}.output + 1 }}`, tool)),
  output: `\${{ steps.s${steps - 1}.output }}`,
});

export const widePlan = ({ steps, lanes }) => ({
  concurrency: lanes,
  steps: [{ ...echo('each', '${{ item }}'), for_each: `range(${steps})` }],
  output: '${{ steps.each.output }}',
});

export const ordersPlan = parse(readFileSync(new URL('../orders/plan.yaml', import.meta.url), 'utf8'));

export const graphPlan = (graph) => ({
  order: 'graph',
  concurrency: limits.callsInFlight,
  steps: graph.map(({ id, needs, ms }) => ({ id, needs, tool: 'bench.sleep', args: { ms } })),
});
