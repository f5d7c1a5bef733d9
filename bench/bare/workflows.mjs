import { proxyActivities } from '@temporalio/workflow';
import { inChain, inLanes, range } from '../shapes.mjs';

const { echo, echoAll } = proxyActivities({ startToCloseTimeout: '1m' });

export const chain = ({ steps }) => inChain(steps, echo);

export async function wide({ steps, lanes, batch }) {
  const items = range(steps);
  if (!batch) return inLanes(items, lanes, echo);
  const batches = range(Math.ceil(steps / batch)).map((at) => items.slice(at * batch, (at + 1) * batch));
  return (await inLanes(batches, lanes, echoAll)).flat();
}
