import fs from 'node:fs';
import path from 'node:path';
import { afterAll, expect, inject, test } from 'vitest';
import { Project } from './project.js';

const project = new Project({ TEMPORAL_ADDRESS: inject('temporalAddress') });
afterAll(() => project.remove());

fs.mkdirSync(path.join(project.dir, 'plans'));
project.write('plans/asks.json', { steps: [{ id: 'a', task: 'Look' }] });
project.write('dplan.config.json', {
  plans: 'plans',
  temporal: { task_queue: path.basename(project.dir) },
  triggers: {
    leap: { plan: 'asks', schedule: { cron: '0 2 29 2 *', timezone: 'Europe/Berlin' } },
    hook: { plan: 'aks', webhook: { scheme: 'github', secret_env: 'HOOK_SECRET' } },
  },
});

test('validate takes the name of a plan, and warns of a trigger whose plan does not exist', async () => {
  const { code, stdout, stderr } = await project.cli('validate', 'asks');
  expect(stdout).toContain('plans/asks.json: valid');
  expect([code, stderr]).toEqual([0, expect.stringMatching(/json:\d+:\d+ .*"hook" will fail.*Did you mean "asks"/s)]);
});

test('validate refuses a name that two files hold, as a run does', async () => {
  for (const file of ['plans/twice.json', 'plans/twice.yaml']) project.write(file, { steps: [] });
  const { code, stdout } = await project.cli('validate', 'twice');
  expect([code, stdout]).toEqual([2, expect.stringContaining('Several files hold the plan "twice"')]);
});

test.each([
  [['leap'], /Say what to do/],
  [['leap', '--now', '--pause'], /cannot be used with/],
  [['leap', '--from', '2030-01-01'], /goes with --next/],
  [['leap', '--backfill', '2024-01-01'], /takes two times/],
])('dplan trigger %j is a mistake', async (args, said) => {
  expect(await project.cli('trigger', ...args)).toMatchObject({ code: 2, stderr: expect.stringMatching(said) });
});

test('a schedule is fired, skipped, listed and asked for its times', async () => {
  await project.startWorker();
  const { run_id } = (await project.json('trigger', 'leap', '--now')).value;
  const [skipped, times, listed] = await Promise.all([
    project.cli('trigger', 'leap', '--now'),
    project.cli('trigger', 'leap', '--next', '1', '--from', '2030-01-01'),
    project.cli('triggers'),
  ]);
  expect(skipped).toMatchObject({ code: 4, stdout: expect.stringContaining(`${run_id} has not ended`) });
  expect(times.stdout).toBe('Sun 2032-02-29T02:00:00+01:00\n');
  expect(listed.stdout).toMatch(/^leap +asks +0 2 29 2 \* +\d+-02-29T02:00:00\+01:00.*\nhook +aks +github webhook$/m);
});
