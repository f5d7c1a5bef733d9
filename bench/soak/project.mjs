// The scratch folder, with the config and the plans. Temporal's database, the store and the logs go there too.
import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { temporalCommand } from '../cluster.mjs';
import { atEnd } from '../compare/resources.mjs';
import { scratchProject } from '../project.mjs';
import { startModel } from './model.mjs';
import { approvers, plans } from './plans.mjs';

export const operator = 'operator';
export const tokenVariable = (person) => `SOAK_TOKEN_${person.toUpperCase()}`;

const webhook = { scheme: 'github', secret_env: 'SOAK_HOOK_SECRET' };

const triggers = {
  tick: { plan: 'schedule', schedule: { every: '10s', overlap: 'allow' } },
  push: { plan: 'webhook', webhook, inputs: { number: '${{ trigger.body.number }}' } },
  tell: { webhook, send: { run: '${{ trigger.body.run }}', event: 'go', data: '${{ trigger.body.number }}' } },
};

const user = (role) => (person) => [person, { role, token_env: tokenVariable(person) }];
const users = Object.fromEntries([user('operator')(operator), ...approvers.map(user('approver'))]);

/** The folder stays, unless `discard` is called or the soak is interrupted. */
export async function createProject() {
  const temporal = await temporalCommand(1);
  const { cwd, main, interrupt, remove } = await scratchProject({
    temporal: { address: temporal.address, heartbeat_timeout: '4s' },
    tools: [path.join(import.meta.dirname, 'tools.mjs')],
    models: { default: { provider: 'openai-compatible', model: 'script', base_url: await startModel() } },
    server: { key_env: 'SOAK_KEY' },
    plans: './plans',
    triggers,
    users,
  });
  let isWanted = true;
  atEnd(() => (isWanted && !interrupt.signal.aborted ? console.error(`The logs are in ${cwd}`) : remove()));
  for (const folder of ['plans', 'logs']) mkdirSync(path.join(cwd, folder));
  for (const [name, plan] of Object.entries(plans)) {
    writeFileSync(path.join(cwd, `plans/${name}.json`), JSON.stringify({ id: name, ...plan }));
  }
  const secrets = ['SOAK_KEY', webhook.secret_env, ...Object.keys(users).map(tokenVariable)];
  const env = Object.fromEntries(secrets.map((name) => [name, randomBytes(32).toString('hex')]));
  return { cwd, main, env, temporal, discard: () => (isWanted = false) };
}
