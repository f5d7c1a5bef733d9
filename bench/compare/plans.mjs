import { limits } from '../../dist/limits.js';
import { range } from '../shapes.mjs';

const echo = (id, value) => ({ id, tool: 'bench.echo', args: { value } });

export const chainPlan = ({ steps }) => ({
  steps: range(steps).map((at) => echo(`s${at}`, at === 0 ? 1 : `\${{ steps.s${at - 1}.output + 1 }}`)),
  output: `\${{ steps.s${steps - 1}.output }}`,
});

export const widePlan = ({ steps, lanes, batch }) => ({
  concurrency: lanes,
  steps: [{ ...echo('each', '${{ item }}'), for_each: `range(${steps})`, ...(batch && { batch }) }],
  output: '${{ steps.each.output }}',
});

export const graphPlan = (graph) => ({
  order: 'graph',
  concurrency: limits.callsInFlight,
  steps: graph.map(({ id, needs, ms }) => ({ id, needs, tool: 'bench.sleep', args: { ms } })),
});
