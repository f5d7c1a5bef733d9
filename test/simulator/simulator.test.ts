import { beforeAll, expect, test } from 'vitest';
import { loadSimulator } from './bundle.mjs';
import { judgeActions } from './plans.js';
import { tools } from './tools.js';

const each = (prefix, names) => names.split(' ').map((name) => `${prefix} ${name}`);

const wanted = [
  ...each('plan', 'concurrency goal output judge budget planner rolling lock guard'),
  ...each('order', 'graph listed'),
  ...each('on_failure', 'stop continue replan escalate'),
  ...each('field', 'tool llm code task wait plan needs run_if when optional for_each concurrency tolerate batch'),
  ...each('field', 'approval until retry expect judge undo on_failure rerun timeout repeat receive lock agent'),
  ...['plan chosen by an agent', 'agent told of an undo', 'agent sent back'],
  ...each('sub-plan', 'inline named goal nested'),
  ...each('tool', Object.keys(tools).join(' ')),
  ...each('command', 'batch reconcile check judge plan revise notify cancel lock turn stretch'),
  ...each('ahead', 'known template when secret key instance inside-instance'),
  ...each('report', 'again late malformed'),
  ...['slow call', 'stretch lost before a report', 'stretch lost after a report', 'stretch terminated'],
  ...['was paused', 'is ending early'].map((reason) => `dropped: the run ${reason}`),
  ...['dropped: the plan was revised', 'dropped: a step has written meanwhile'],
  ...['compared with calls ahead', 'compared with a failure', 'compared up to a race'],
  ...each('call', 'returned unusable vouched failed permanent unknown not_called'),
  ...each('doubt with effect', 'true false'),
  ...each('reconcile', 'done not_done unsure'),
  ...each('rule', judgeActions.join(' ')),
  ...each('model', judgeActions.join(' ')),
  ...each('request', 'expired'),
  ...each('request task', 'task'),
  ...each('request event', 'event'),
  ...['lock_waiting', 'lock_taken', 'lock_released', 'undo under a lock', 'gathered notice', 'round left waiting'],
  ...each('request approval', 'plan policy default untrusted'),
  ...['one of several approvals', 'doubt under a quorum'],
  ...each('request escalation', 'failed in_doubt invalid_output judged unsettled'),
  ...each('request replan', 'initial failure rolling'),
  ...each('accepted', 'approve modify reject complete fail retry replan revise send abort pause unpause'),
  ...each('refused', 'approve modify reject complete fail retry replan revise send null'),
  ...['early', 'stale', 'doubled', 'malformed', 'misplaced'].map((kind) => `${kind} decision`),
  ...each('edit', 'add drop change rename nest flatten'),
  ...each('revision by', 'ops agent planner'),
  ...each('resume', 'from corrected refused'),
  ...each('step', 'completed failed rejected skipped cancelled'),
  ...each('undo', 'completed failed rejected cancelled'),
  ...each('run', 'completed failed rejected aborted'),
  ...each('run failed', 'budget_exceeded goal_unmet'),
  ...['resume', 'termination', 'restore', 'no capacity', 'upgrade', 'secret', 'superseded', 'step_retrying'],
];

let playSeeds, result;
beforeAll(async () => {
  ({ playSeeds } = await loadSimulator());
  result = playSeeds({ count: 2000 });
}, 300_000);

test('2,000 seeds break no promise', () => {
  expect(result.failures.map(({ text }) => text).join('\n')).toBe('');
  expect(result.played).toBe(2000);
});

test('the seeds reach every feature and every ending', () => {
  expect(wanted.filter((name) => !result.reached.has(name))).toEqual([]);
});

test('a seed plays the same each time', () => {
  expect(playSeeds({ from: 7, count: 20 })).toEqual(playSeeds({ from: 7, count: 20 }));
});
