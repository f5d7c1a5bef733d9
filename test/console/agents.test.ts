// An agent's conversation, and the requests of the guard.
import { expect } from 'vitest';
import { useModels } from '../support/models.js';
import { expr } from '../support/steps.js';
import { phone, test, useConsole } from './console.js';
import {
  button,
  card,
  field,
  fitsWidth,
  follow,
  isAccessible,
  lacks,
  link,
  lists,
  node,
  panel,
  press,
  sees,
} from './page.js';

const models = useModels();
const { open, start, blocked } = useConsole({
  config: () => ({ models: { default: models.entry() }, policy: { targets: { 't.write': ['recipient'] } } }),
});
const items = (page) => panel(page).locator('.conversation > li');
const item = (page, name) => items(page).filter({ has: link(page, name) });
const support = (agent = {}, fields = {}) => ({
  inputs: [{ name: 'ticket', type: 'string', untrusted: true }],
  steps: [
    { id: 'support', agent: { prompt: `Answer: ${expr('inputs.ticket')}`, tools: ['t.*'], ...agent }, ...fields },
  ],
});
const inputs = { ticket: 'Where is my <b>order</b>?' };

test('a conversation shows each reply and call, leads to its request, and streams', async () => {
  let finish;
  const rest = new Promise((resolve) => (finish = resolve));
  async function* pieces() {
    yield 'It is on';
    yield await rest;
  }
  models.script(
    {
      text: 'Let me look.',
      reasoning: 'The order comes first.',
      calls: [
        ['t__read', { name: 'order', value: 'Shipped' }],
        ['t__read', { name: 'stock', fail: { retryable: false } }],
      ],
    },
    {
      calls: [
        ['t__write', { name: 'mail', recipient: 'eve@example.com' }],
        ['t__write', { name: 'copy', recipient: 'mallory@example.com' }],
      ],
    },
    { pieces: pieces() },
  );
  const run = await blocked(support({ files: [{ data: 'iVBORw0KGgoAAAAA', media_type: 'image/png' }] }), { inputs });
  const page = await open('approver', `${run.path}?step=support`);
  await sees(
    panel(page),
    'Answer: Where is my <b>order</b>?',
    '(image/png, 12 bytes)',
    'In all: 200 tokens in, 40 out, $0.004',
  );
  await sees(item(page, 'turn[0]'), 'Let me look.', '100 tokens in, 20 out, $0.002');
  await sees(item(page, 'call[0]'), /t\.read Completed .*name order .*Result .*Shipped/);
  await sees(item(page, 'call[1]'), 'The model is told of this error', 'stock broke');
  await sees(node(page, 'support'), '1 needs approval, 2 turns, 4 calls');
  expect(await panel(page).innerText()).not.toMatch(/iVBOR|comes first/);
  await item(page, 'turn[0]').getByText('Reasoning').click();
  await sees(item(page, 'turn[0]'), 'The order comes first.');
  await isAccessible(page);

  await follow(item(page, 'call[2]'), 'See the request');
  const request = card(page, run, 'support/call[2]@1');
  await lists(request.locator('.marked'), ['recipient eve@example.com']);
  expect(await link(request, 'inputs.ticket').getAttribute('href')).toBe(`${run.path}?view=details`);
  await link(request, 'support/call[0]').waitFor();
  await isAccessible(page);

  await run.decide({
    step_id: 'support/call[2]',
    decision: 'modify',
    args: { recipient: 'bob@example.com' },
    by: 'Ada',
  });
  await run.wait();
  await run.decide({ step_id: 'support/call[3]', decision: 'reject', reason: 'Not a customer', by: 'Ada' });
  await follow(page, 'See it in the conversation of support');
  await sees(item(page, 'call[2]'), 'Approved with changes by Ada', /Before .*eve@example.com After .*bob@example.com/);
  await sees(item(page, 'call[3]'), 'Rejected by Ada: Not a customer');
  await sees(item(page, 'turn[2]'), /Running .*It is on/);
  finish(' its way.');
  await sees(item(page, 'turn[2]'), /Completed .*It is on its way\./);
  await sees(page, '6 completed; in agents’ calls: 1 failed, 1 rejected');
  await page.setViewportSize(phone.viewport);
  await fitsWidth(page);
});

test('an agent is approved with its tools in sight, and a long conversation has pages', async () => {
  const calls = Array.from({ length: 32 }, (_, at) => ['t__read', { name: `page ${at}` }]);
  models.script({ calls }, 'All read.');
  const messages = [{ role: 'user', content: 'Read all pages' }];
  const run = await start(support({ prompt: undefined, messages }, { approval: true }), { inputs });
  const page = await open('approver', `${run.path}?step=support`);
  const request = card(page, run, 'support@1');
  await sees(request, 'Starts an agent', /Message from the user .*Read all pages/, /these tools .*t\.read t\.write/);
  await button(request, 'Approve').waitFor();
  await lacks(button(request, 'Edit…'));
  await press(request, 'Approve');
  await sees(panel(page), 'Steps 5 to 34 of 34', 'All read.');
  await link(panel(page), 'Earlier').first().click();
  await sees(panel(page), 'Steps 1 to 30 of 34', 'turn[0]');
  expect(await items(page).count()).toBe(30);
});

test('requests of the guard are selected one by one, never as alike', async () => {
  models.script({ calls: [['t__write', { recipient: 'eve@example.com' }]] });
  const plan = { id: 'tickets', ...support() };
  const runs = await Promise.all([blocked(plan, { inputs }), blocked(plan, { inputs })]);
  const page = await open('approver', '/');
  await field(page, `Select support/call[0]@1 of ${runs[0].id}`).check();
  const bar = page.getByRole('region', { name: 'Selected requests' });
  await sees(bar, '1 selected', 'Outside text may have aimed 1 selected call');
  await lacks(bar.getByRole('button', { name: 'alike' }));
});
