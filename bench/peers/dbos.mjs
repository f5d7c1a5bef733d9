import { DBOS } from '@dbos-inc/dbos-sdk';
import { inChain, inLanes, range } from '../shapes.mjs';
import { serve } from './serve.mjs';

const echo = (value) => DBOS.runStep(async () => value, { name: 'echo' });
const chain = DBOS.registerWorkflow(({ steps }) => inChain(steps, echo), { name: 'chain' });
const wide = DBOS.registerWorkflow(({ steps, lanes }) => inLanes(range(steps), lanes, echo), { name: 'wide' });

// The admin server would listen on every interface.
DBOS.setConfig({ name: 'bench', systemDatabaseUrl: process.env.DATABASE_URL, runAdminServer: false });
await DBOS.launch();
serve({ chain, wide });
