import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { Project } from './project.js';

const project = new Project({ TEMPORAL_ADDRESS: inject('temporalAddress') });
beforeAll(async () => void (await project.startWorker()));
afterAll(() => project.remove());

const steps = [
  { id: 'first', tool: 'echo', args: { n: 1 } },
  { id: 'second', tool: 'fail', args: { message: 'It broke' } },
];
const changed = project.write('changed.yaml', 'steps:\n  - { id: first, tool: echo, args: { n: 2 } }\n');
const mended = project.write('mended.json', {
  steps: [{ id: 'third', tool: 'echo', args: { n: '${{ steps.first.output.n }}' } }],
});

test('revise places a refusal in the file, and an open run is not resumed', async () => {
  const blocked = await project.cli('run', project.plan({ steps, on_failure: 'replan' }), '--id', 'open');
  expect(blocked).toMatchObject({ code: 3, stdout: expect.stringContaining('dplan revise open PLAN') });
  const [text, json, unparsed, resumed, refusedTrial, trial] = await Promise.all([
    project.cli('revise', 'open', changed),
    project.json('revise', 'open', changed),
    project.cli('revise', 'open', project.write('torn.json', '{"steps": [')),
    project.cli('resume', 'open'),
    project.json('revise', 'open', changed, '--dry-run'),
    project.cli('revise', 'open', mended, '--dry-run'),
  ]);
  expect(refusedTrial).toEqual(json);
  expect(trial.code).toBe(0);
  expect(trial.stdout).toMatch(/Kept \(1\)\n +first\n[^]*Added \(1\)[^]*third +echo[^]*Dropped \(1\)\n +second/);
  expect(text).toMatchObject({ code: 4, stderr: expect.stringMatching(/changed.yaml:2:\d+ changed_step/) });
  expect(json).toMatchObject({ code: 4, value: { accepted: false, diagnostics: [{ file: changed, line: 2 }] } });
  expect(unparsed.code).toBe(2);
  expect(resumed).toMatchObject({ code: 4, stderr: expect.stringContaining('dplan revise open PLAN') });
  expect(await project.json('revise', 'open', mended, '--base-revision', '1')).toEqual({
    code: 0,
    value: { accepted: true, reason: null },
  });
});

test('a failed run names its resume, which shows only what is new', async () => {
  const failed = await project.cli('run', project.plan({ steps }), '--id', 'ended');
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining('Resume it: dplan resume ended\n') });
  const [refusal, refusedTrial] = await Promise.all([
    project.json('resume', 'ended', changed),
    project.json('resume', 'ended', changed, '--dry-run'),
  ]);
  expect(refusedTrial).toEqual(refusal);
  expect(refusal).toMatchObject({
    code: 4,
    value: { error: { code: 'resume_refused' }, diagnostics: [{ code: 'changed_step', file: changed, line: 2 }] },
  });
  const both = await Promise.all([1, 2].map(() => project.cli('resume', 'ended', mended, '--by', 'ops')));
  for (const { code, stdout } of both) {
    expect(code).toBe(0);
    expect(stdout).toMatch(/revision 2 by ops; added third; dropped second\n.* resumed +by ops\n.* started +third/);
    expect(stdout).not.toMatch(/first|It broke|revision 3/);
  }
});
