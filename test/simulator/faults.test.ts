// Shows that the simulator can fail: each fault is planted in a bundle of the engine, and breaks one promise.
// The first version of the engine needs none planted.
import { expect, test } from 'vitest';
import { loadSimulator } from './bundle.mjs';
import { sharingFaults } from './sharing-faults.js';

/** `from` is the first seed that shows a fault, where it takes long to get there. */
const faults = [
  {
    promise: 1,
    name: 'a revision starts completed steps afresh',
    file: 'revisions/merge.ts',
    sound: 'if (isDone(step, merge.redo)) {',
    faulty: 'if (false) {',
    message: /had completed/,
  },
  {
    promise: 2,
    name: 'a write that was cut off is retried like a read',
    file: 'calls/attempts.ts',
    sound: "if (effect === 'write') return doubt(run, step, outcome.error, outcome.mayBeAlive);",
    faulty: '',
    message: /called again after a write|is in doubt/,
  },
  {
    promise: 3,
    name: 'an approval outlives a change to its call',
    file: 'revisions/restart.ts',
    sound: '{ ...newRecord(ledger), bytes: landedOf',
    faulty: '{ ...newRecord(ledger), attempt: { approved: record.attempt.approved }, bytes: landedOf',
    message: /nobody approved/,
  },
  {
    promise: 3,
    name: 'the first of several approvals is enough',
    file: 'requests/tally.ts',
    sound: 'approved_by.length >= count',
    faulty: 'approved_by.length >= 1',
    message: /without (its|the) quorum/,
  },
  {
    promise: 3,
    name: 'a revision takes a quorum away',
    file: 'requests/kept-quorums.ts',
    sound: 'if (!memory) return [];',
    faulty: 'if (memory || !memory) return [];',
    message: /out from under a quorum/,
    from: 367,
  },
  {
    promise: 3,
    name: 'a retry does not open the gate again',
    file: 'requests/answers.ts',
    sound: 'attempt.count && !attempt.quorums',
    faulty: 'attempt.count',
    message: /without its quorum/,
    from: 2539,
  },
  {
    promise: 4,
    name: 'a step that has ended does not let the next one begin',
    file: 'steps/moves.ts',
    sound: '  giveTurns(run, group);',
    faulty: '',
    message: /hangs/,
  },
  {
    promise: 4,
    name: 'a step is skipped though its `when` is true',
    file: 'steps/admission.ts',
    sound: 'isTrue(when, stepNames(run, step))',
    faulty: 'false',
    message: /is not done/,
  },
  {
    promise: 5,
    name: 'a revision erases the failed steps that it leaves out',
    file: 'revisions/merge.ts',
    sound: 'return someIn(step, leftTraces) ?',
    faulty:
      "return (statusOfStep(record) !== 'failed' || record.attempt.fatal || step.inner) && someIn(step, leftTraces) ?",
    message: /is not in the report/,
  },
  {
    promise: 2,
    name: 'a dropped round forgets the write that it made',
    file: 'revisions/rounds.ts',
    sound: 'isInDoubt(step.record) || standsInTheWay(merge, step)',
    faulty: 'false',
    message: /called again after a write/,
    from: 155,
  },
  {
    promise: 6,
    name: 'an agent forgets what its calls have shown it',
    file: 'kinds/turn.ts',
    sound: '[round.turn, ...round.calls].map',
    faulty: '[round.turn].map',
    message: /was steered/,
  },
  {
    promise: 6,
    name: 'outside text vouches for a target',
    file: 'guard/vouching.ts',
    sound: '? blot : written',
    faulty: '? written : written',
    message: /was steered/,
    from: 325,
  },
  {
    promise: 'of agents',
    name: "an agent's writes run side by side",
    file: 'agents/offer.ts',
    sound: 'if (writes) lastWrite = [id];',
    faulty: '',
    message: /while another call/,
  },
  {
    promise: 'of locks',
    name: 'an approved step begins without its lock',
    file: 'requests/answers.ts',
    sound: 'return beginWork(run, step);',
    faulty: 'return step.kind.begin(run, step);',
    message: /at work without the lock/,
  },
  {
    promise: 'of events',
    name: 'an event stays in the run when a step has taken it',
    file: 'requests/events.ts',
    sound: 'events.splice(first, 1);',
    faulty: 'if (!sent.isKept) events.splice(first, 1);',
    message: /second step|after it had gone/,
  },
  {
    promise: 'of rates',
    name: 'a pause leaves calls waiting for their turn',
    file: 'transition.ts',
    sound: '  withdrawTurns(run);',
    faulty: '',
    message: /during a pause/,
  },
  ...sharingFaults,
];

test.each(faults)('the checker of promise $promise sees that $name', { timeout: 300_000 }, async (fault) => {
  const { playSeeds } = await loadSimulator(fault);
  const [failure] = playSeeds({ from: fault.from, count: 2000 }).failures;
  expect(failure?.broken).toContainEqual({ promise: fault.promise, message: expect.stringMatching(fault.message) });
  expect(failure.text).toMatch(new RegExp(`^Seed ${failure.seed} .*\nPlan: .*\n> `, 's'));
  expect(playSeeds({ from: failure.seed, count: 1 }).failures).toEqual([failure]);
});

test('the checkers see what the first version got wrong', { timeout: 300_000 }, async () => {
  const { playSeeds } = await loadSimulator();
  const shows = (fault, from) =>
    playSeeds({ from, count: 1, neverUpgrade: true }).failures[0]?.broken.some(({ message }) => fault.test(message));
  // Each with the first seed that shows it. If the plans come to be drawn otherwise, the search goes on from there.
  const wrongs = [
    [/key served two/, 52],
    [/sent in time/, 111],
    [/moved out from under a gate/, 113],
    [/"returned"/, 181],
    [/new plan took effect/, 759],
  ];
  const isSeen = ([fault, from]) => Array.from({ length: 1500 }).some((_, at) => shows(fault, from + at));
  expect(wrongs.filter((wrong) => !isSeen(wrong))).toEqual([]);
});

test('a fault that no longer fits the engine is refused', async () => {
  await expect(loadSimulator({ file: 'revisions/merge.ts', sound: 'no such text', faulty: '' })).rejects.toThrow(
    'exactly once',
  );
});
