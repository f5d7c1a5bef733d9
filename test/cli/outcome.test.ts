import { expect, test } from 'vitest';
import { resumeLines } from '../../src/cli/views/outcome.js';
import { summaryOf } from '../../src/protocol/overview.js';
import { start } from '../engine/scenario.js';
import { read } from '../support/steps.js';

test.each([
  [{ id: 'g', agent: { prompt: 'Help', tools: 't.*', max_turns: 1 } }, (run) => run.says([['t.read']])],
  [read('a', {}, { repeat: { until: 'False', max: 1 } }), (run) => run.returns('a[0]')],
])('a run that reached the limit of %j is resumed with a plan', (step, play) => {
  const { report } = play(start({ steps: [step] }));
  expect(resumeLines(summaryOf(report))).toContain('Resume it with a corrected plan: dplan resume run PLAN');
});
