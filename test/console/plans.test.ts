// Named plans, and drafts that start, revise or resume a run.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { expr, read, statusesOf, write } from '../support/steps.js';
import { test, useConsole } from './console.js';
import {
  button,
  card,
  dialog,
  field,
  follow,
  hasFault,
  heading,
  isAccessible,
  lacks,
  lists,
  node,
  panel,
  press,
  sees,
  table,
} from './page.js';

const plans = {
  deploy: {
    goal: 'Ship a service',
    inputs: [
      { name: 'service', type: 'string', description: 'Which one' },
      { name: 'env', enum: ['staging', 'prod'], default: 'staging' },
      { name: 'replicas', type: 'integer', minimum: 1, default: 2 },
      { name: 'zones', type: 'array', items: { type: 'string' }, default: ['eu'] },
      { name: 'note', type: 'string', default: null },
    ],
    steps: [
      { id: 'checks', plan: { steps: [read('lint')] } },
      write('ship', { value: expr('inputs.service') }, { approval: true, needs: 'checks' }),
    ],
  },
  broken: { steps: [{ id: 'a', tool: 't.raed' }] },
  'größe 1%': { steps: [read('measure')] },
};
const project = useConsole({ plans });
const { open, blocked, arrivedAt, callsOf } = project;
const editor = (page) => field(page, 'The plan');

/** Returns once the page has checked the text. */
async function retype(page, plan) {
  const text = typeof plan === 'string' ? plan : JSON.stringify(plan);
  await editor(page).press('ControlOrMeta+a');
  const checked = page.waitForResponse((reply) => reply.request().postData() === JSON.stringify({ text }));
  await page.keyboard.insertText(text);
  await checked;
}

test('a plan shows its graph, writes and gates, and starts from a form', async () => {
  const page = await open('operator', '/plans');
  await sees(table(page, 'Plans'), 'deploy Ship a service service, env, replicas');
  await isAccessible(page);
  await follow(page, 'broken');
  await sees(panel(page), 'No tool is named "t.raed"', 'It cannot start until its file is mended.');
  await lacks(button(page, 'Start'));
  await page.goBack();

  await follow(page, 'deploy');
  await sees(node(page, 'ship'), 'Asks first · Writes');
  await sees(panel(page), 'ship calls t.write.', 'ship waits for an approval, since the plan says so.');
  await press(page, 'Steps inside checks');
  await sees(node(page, 'checks/lint'), 't.read');
  await press(page, 'Start');
  await hasFault(field(page, 'service'), 'Fill this in. Which one');
  await isAccessible(page);
  await field(page, 'service').fill('007');
  await field(page, 'env').selectOption('prod');
  await field(page, 'replicas').fill('0');
  await hasFault(field(page, 'replicas'), 'less than 1');
  await field(page, 'replicas').fill('3');
  await press(page, 'Remove zones 1');
  await sees(panel(page), 'A dry run makes the reads and the model calls for real.');
  await press(page, 'Dry run');
  await sees(dialog(page, 'Dry run of deploy'), 'made 1 read for real', 'ship calls t.write. It asks first', '007');
  await isAccessible(page);
  await press(page, 'Back to the plan');
  await follow(page, 'Text');
  await page.reload();
  await sees(page, '"goal": "Ship a service"');
  await isAccessible(page);
  await button(page, 'Start').dblclick();
  const run = await arrivedAt(page);
  expect(await run.wait()).toMatchObject({
    status: 'awaiting_approval',
    inputs: { service: '007', env: 'prod', replicas: 3, zones: [], note: null },
    started_by: { name: 'operator', verified: true },
  });

  await page.goBack();
  await follow(page, 'Its runs');
  await lists(table(page, 'Runs').getByRole('link'), [run.id]);
  await page.goBack();
  await follow(page, 'Edit as a draft');
  await sees(editor(page), 'Ship a service');
  await sees(panel(page), 'The plan is valid.');
});

test('a draft is checked and drawn as it is typed, is kept, and starts', async () => {
  const page = await open('operator', '/plans');
  await follow(page, 'Write a draft');
  await sees(node(page, 'greet'), 'task');
  await retype(page, 'steps:\n  - id: one\n    tool: t.raed');
  await sees(panel(page), 'Error on line 3: No tool is named "t.raed"');
  await sees(page.locator('.cm-lintRange-error'), 't.raed');
  await lacks(button(page, 'Start'));
  await isAccessible(page);

  for (let left = 3; left > 0; left--) await page.keyboard.press('Backspace');
  await page.keyboard.type('ead');
  await sees(node(page, 'one'), 't.read');
  await sees(panel(page), 'The plan is valid.', 'Nothing. It only reads.');
  await page.reload();
  await sees(editor(page), 'id: one tool: t.read');
  await press(page, 'Discard my changes');
  await sees(editor(page), 'id: hello');

  await retype(page, { inputs: { word: 'hi' }, steps: [write('drafted', { value: expr('inputs.word') })] });
  await sees(panel(page), 'drafted calls t.write.');
  await field(page, 'word').fill('bye');
  await isAccessible(page);
  await press(page, 'Start');
  await (await arrivedAt(page)).result();
  expect(callsOf('drafted').map(({ args }) => args.value)).toEqual(['bye']);
  expect(readdirSync(path.join(project.root, 'plans'))).toHaveLength(Object.keys(plans).length);
});

test('a run that needs a new plan is revised, and shows what changed and why', async () => {
  const steps = [read('kept'), read('bad', { fail: {} }, { retry: 1 })];
  const run = await blocked({ on_failure: 'replan', steps });
  const page = await open('operator', '/');
  await follow(card(page, run, 'replan@1'), 'Revise the plan');
  await sees(editor(page), 'id: kept', 'id: bad');
  await retype(page, { steps: [read('kept', { value: 'other' })] });
  await sees(page.getByRole('alert'), '"kept" has completed');
  await lacks(button(page, 'Revise the run'));
  await isAccessible(page);

  await retype(page, { steps: [read('kept'), read('mirror')] });
  await sees(panel(page), '1 step would run', 'mirror New t.read', 'Dropped bad', 'Kept kept');
  await isAccessible(page);
  await field(page, 'Reason').fill('Use the mirror');
  await press(page, 'Revise the run');
  await sees(heading(page), 'Completed');
  expect([callsOf('kept').length, callsOf('mirror').length]).toEqual([1, 1]);
  await follow(page, /^Revisions/);
  await sees(page.getByRole('article'), 'By operator', 'Use the mirror', 'Added mirror', 'Dropped bad');
  await isAccessible(page);
  await follow(page.getByRole('article'), 'mirror');
  await sees(panel(page), 'Status Completed');
});

test('a draft does not overwrite a revision that came after it', async () => {
  const waits = { id: 'waits', receive: 'never' };
  const run = await blocked({ steps: [waits] });
  const page = await open('operator', run.path);
  await follow(page, 'Revise');
  await retype(page, { steps: [waits, read('mine')] });
  await sees(panel(page), 'mine New');
  expect((await run.revise({ steps: [waits, read('theirs')] })).accepted).toBe(true);
  // The page may notice first, and take the button away.
  await button(page, 'Revise the run').evaluateAll((found) => found[0]?.click());
  await sees(page.getByRole('alert'), /revision/i);
  await sees(page, 'The run has been revised since this draft was begun.', 'mine');
  expect((await run.plan()).steps.map(({ id }) => id)).toEqual(['waits', 'theirs']);
});

test('a failed run resumes with a corrected plan', async () => {
  const run = await blocked({ steps: [write('done'), read('wrong', { fail: {} }, { retry: 1 })] });
  const page = await open('operator', run.path);
  await press(page, 'Resume…');
  await follow(page, 'Correct the plan first');
  await retype(page, { steps: [write('done'), read('wrong', { value: 'Right' })] });
  await sees(panel(page), '1 step would run, and the work of 1 is kept.');
  await press(page, 'Resume with this plan');
  await sees(heading(page), 'Completed');
  expect(statusesOf(await run.result())).toEqual({ done: 'completed', wrong: 'completed' });
  expect(callsOf('done')).toHaveLength(1);
});

test('a viewer and an approver start and revise nothing, and an agent revises only its own', async () => {
  const waiting = { steps: [{ id: 'waits', receive: 'never' }] };
  const [own, other] = [await blocked(waiting, { as: 'agent' }), await blocked(waiting)];
  let page;
  for (const role of ['viewer', 'approver', 'agent']) {
    await page?.close();
    page = await open(role, `/draft?run=${other.id}`);
    await sees(panel(page), `Your role, ${role}, cannot revise this run.`);
    await follow(page, 'Plans');
    await follow(page, 'größe 1%');
    if (role !== 'agent') await sees(panel(page), `Your role, ${role}, cannot start a run.`);
  }
  await page.reload();
  await button(page, 'Start').waitFor();
  await lacks(button(page, 'Dry run'));
  await press(page, 'Start');
  expect(await (await arrivedAt(page)).result()).toMatchObject({ status: 'completed', started_by: { name: 'agent' } });

  await page.goto(`${project.url}/draft?run=${own.id}`);
  await retype(page, { steps: [read('instead')] });
  await press(page, 'Revise the run');
  expect(await own.result()).toMatchObject({ status: 'completed', revisions: [{}, { by: 'agent' }] });
});
