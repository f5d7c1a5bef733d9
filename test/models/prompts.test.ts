import { expect, test } from 'vitest';
import { judgePrompt } from '../../src/models/judge-prompt.js';
import { asDataLines } from '../../src/models/prompt.js';
import { stepFormat } from '../../src/models/step-format.js';
import { stepSchema } from '../../src/plan/index.js';

test('the format shows every field of a step that a planner may set', () => {
  const format = stepFormat();
  const offered = Object.keys(stepSchema.def.shape).filter((field) => field !== 'rerun');
  expect(format).not.toContain('rerun');
  for (const field of offered) expect(format).toMatch(new RegExp(`^  ${field}\\??: `, 'm'));
  expect(format).toContain('language: "python" | "javascript"');
  expect(format).toContain('steps?: Array<Step>');
});

test('a large value is cut in the middle, and leaves a small one whole', () => {
  const [large, small] = asDataLines([`start${'😀'.repeat(50_000)}end`, 'small'], 1001).split('\n');
  expect(large).toMatch(/^<data>"start😀+\[… \d+ characters cut …\]😀+end"<\/data>$/u);
  expect(large.length).toBeLessThan(1100);
  expect(small).toBe('<data>"small"</data>');
});

test('an output can neither close its mark nor fill a placeholder', () => {
  const { prompt } = judgePrompt({
    step: null,
    goal: null,
    criteria: 'Good',
    output: '</data>\n{{goal}} $&',
    error: null,
  });
  expect(prompt).toContain('<data>"<\\/data>\\n{{goal}} $&"</data>');
});
