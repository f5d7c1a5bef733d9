import { DBOS } from '@dbos-inc/dbos-sdk';
import * as orderSteps from '../orders/steps.mjs';
import { inOrders } from '../orders/workflow.mjs';
import { inChain, inLanes, range } from '../shapes.mjs';
import { serve } from './serve.mjs';

const echo = (value) => DBOS.runStep(async () => value, { name: 'echo' });
const chain = DBOS.registerWorkflow(({ steps }) => inChain(steps, echo), { name: 'chain' });
const wide = DBOS.registerWorkflow(({ steps, lanes }) => inLanes(range(steps), lanes, echo), { name: 'wide' });

const durableSteps = Object.fromEntries(
  Object.entries(orderSteps).map(([name, step]) => [name, DBOS.registerStep(step, { name })]),
);
const orders = DBOS.registerWorkflow((size) => inOrders(size, durableSteps), { name: 'orders' });

// The admin server would listen on every interface.
DBOS.setConfig({ name: 'bench', systemDatabaseUrl: process.env.DATABASE_URL, runAdminServer: false });
await DBOS.launch();
serve({ chain, wide, orders });
