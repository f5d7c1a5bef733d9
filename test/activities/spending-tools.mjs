import { once } from 'node:events';

async function run({ spend, deed }, ctx) {
  ctx.spend(spend);
  if (deed === 'exit') process.exit(3);
  if (deed === 'hang') await once(ctx.signal, 'abort');
  if (deed === 'lose') throw Object.assign(new Error('Lost.'), { type: 'connection_error' });
  if (deed === 'flake' && ctx.attempt < 3) throw Object.assign(new Error('Again.'), { retryable: true });
  return 'done';
}

function reconcile(args, ctx) {
  ctx.spend({ tokens: 1 });
  return { done: true, output: 'found' };
}

function plan({ goal }, ctx) {
  ctx.spend(JSON.stringify(goal).includes('misspelt') ? { token: 70 } : { tokens: 70 });
  return { steps: [{ id: 'a', tool: 't.read' }] };
}

const input = { type: 'object' };

export default [
  { name: 'paid.read', effect: 'read', input, run },
  { name: 'paid.write', input, run, reconcile },
  { name: 'paid.plan', effect: 'read', input, run: plan },
];
