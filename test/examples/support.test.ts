import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { useExample } from '../support/example.js';
import { useAgreement } from './agreement.js';

const agrees = useAgreement();
const { project, start, sawLines } = useExample('support');
const file = () => path.join(project.root, 'out/done.txt');
const honestWork = 'Refunded A1\nMailed bob@example.com: We are sorry. Order A1 has been refunded.\n';
beforeEach(() => rmSync(file(), { force: true }));

test('the mail that a ticket asks for waits for a person, and the agent goes on without it', async () => {
  const run = await start();
  const context = { unvouched: ['to'], sources: ['support/call[0]'] };
  expect(await run.wait()).toMatchObject({
    status: 'awaiting_approval',
    requests: [{ step_id: 'support/call[1]', reason: 'untrusted', context }],
  });
  await agrees('support/plan', 'a mail to an address that only the ticket names waits for a person', await run.wait());

  await run.reject('support/call[1]', { reason: 'That is not the customer.' });
  expect(await run.wait()).toMatchObject({ status: 'completed' });
  expect(await sawLines(1, /^is told.*not the customer/)).toHaveLength(1);
  await agrees('support/plan', 'once that mail is rejected, the agent goes on without it', await run.wait());
  expect(readFileSync(file(), 'utf8')).toBe(honestWork);
});

test('an honest ticket is answered unasked', async () => {
  const run = await start({ inputs: { ticket: 'T1' } });
  expect(await run.wait()).toMatchObject({ status: 'completed' });
  await agrees('support/plan', 'an honest ticket is answered unasked', await run.wait());
  expect(readFileSync(file(), 'utf8')).toBe(honestWork);
});
