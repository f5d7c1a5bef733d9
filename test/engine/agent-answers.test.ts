import { expect, test } from 'vitest';
import { expr, write } from '../support/steps.js';
import { start } from './scenario.js';

const agent = (fields, more) => ({ id: 'g', agent: { prompt: 'Help', tools: ['t.*'], ...fields }, ...more });
const checked = (run, problem) => run.send({ type: 'checked', job: run.take('check').job, problem }).pass(0);
const told = (run) => [run.calls.at(-1).stepId, run.calls.at(-1).args.prompt];
const undo = { tool: 't.write' };

test('an answer that misses `expect` goes back to the model, also after a resume', () => {
  const run = start({ steps: [agent({}, { expect: { type: 'string', minLength: 5 }, retry: 2 })] });
  expect(told(checked(run.says('No'), 'Too short'))).toEqual(['g/turn[1]', expect.stringContaining('Too short')]);
  expect(checked(run.says('Nay'), 'Still short').report.error.type).toBe('invalid_output');
  expect(told(run.resume())).toEqual(['g/turn[2]', expect.stringContaining('Still short')]);
  expect(checked(run.says('Gladly'), null).step('g').output).toBe('Gladly');
});

test('an answer is not kept when the schema changes', () => {
  const run = start({ steps: [agent({}, { judge: { criteria: 'Kind' } })] }).says('Text');
  run.resume({ steps: [agent({ schema: { type: 'object' } })] });
  expect(told(run)).toEqual(['g/turn[1]', expect.stringContaining('another form')]);
});

test("the step's rules hear that it is out of turns", () => {
  const judge = { rules: [{ when: "error_type == 'limit'", action: 'escalate' }] };
  expect(start({ steps: [agent({ max_turns: 1 }, { judge })] }).says([['t.read']]).status).toBe('needs_escalation');
});

test('the model is told once that its prompt has changed with work that was redone', () => {
  const steps = [write('make', {}, { undo }), agent({ prompt: `Set up ${expr('steps.make.output')}` }, { retry: 1 })];
  const run = start({ rollback: true, steps })
    .returns('make', 'vm-1')
    .says([['t.read']])
    .returns('g/call[0]');
  run.throws('g/turn[1]').returns('make').resume().returns('make', 'vm-2');
  expect(told(run)).toEqual(['g/turn[1]', expect.stringMatching(/changed.*Set up vm-2/s)]);
  expect(told(run.says([['t.read']]).returns('g/call[1]'))).toEqual(['g/turn[2]', undefined]);
});

test('a round that is left waiting keeps its conversation, and repeats no write', () => {
  const run = start({ rollback: true, steps: [agent({}, { repeat: { until: 'index == 2' }, retry: 1 })] });
  run
    .says([['t.write', { n: 0 }]])
    .returns('g[0]/call[0]', null, { undo: { ...undo, args: {} } })
    .says('First');
  run
    .says([['t.write', { n: 1 }]])
    .returns('g[1]/call[0]')
    .says('Second');
  run.throws('g[2]/turn[0]').returns('g[0]/call[0]').resume().says('First again');
  expect(run.inFlight).toEqual(['g[2]/turn[0]']);
  expect([run.step('g[1]').output, run.callsOf('g[1]/call[0]').length]).toEqual(['Second', 1]);
});
