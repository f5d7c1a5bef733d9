import { Option } from 'commander';
import { action, defineCommand } from '../command.js';
import type { ExitCode } from '../exit.js';
import { ArgumentError } from '../failure.js';
import type { TestFlags } from '../testing/running.js';

export const testCommand = defineCommand('test', 'Run the tests of plans, with mocks and with no server', [
  'dplan test',
  'dplan test refund.test.yaml --faults',
  'dplan test --junit results.xml',
  'dplan test --record refund-7f3k2m > refund.test.yaml',
])
  .argument('[files...]', 'files of tests, or folders to look in (default: every *.test.yaml of the project)')
  .option('--faults', 'also run each test with each call failing, and each write cut off')
  .option('--junit <file>', 'write the results there, as JUnit XML')
  .addOption(new Option('--record <run>', 'print a test made from that run').conflicts(['faults', 'junit']))
  .rules(
    'It exits 1 if a test fails. A wrong test file, plan or input exits 2, and no test runs. See ' +
      '[testing](../guides/testing.md).',
    'Each file is tested under the config that is nearest to it. The summary lists the steps that no test ' +
      'reached.',
    '`--faults` runs each passing test again for each call: with every attempt of it failing, and for a write ' +
      'also with its first attempt cut off. It shows how the run ends, whom it asks and which writes it leaves. A ' +
      'fault fails no test.',
    "`--record` prints a run's plan, with the mocks, decisions and events that it needs. Secrets stay masked, but " +
      'the outputs are real, so read it before you commit it.',
  )
  .details('Faults', [
    'The writes left are those that took effect and were not undone. One that was cut off is not among them, ' +
      'since nobody knows.',
    'A fault may lead to a call that has no mock, such as an undo. That call is taken to succeed and give ' +
      'nothing, a judge to escalate and a planner to give up, and `assumed` lists them. No `reconcile` is asked.',
    'Of a loop, the first 10 instances and the last are tried.',
  ])
  .details('Recording', [
    'It takes the plan as last revised and how each step ended, and not the attempts before.',
    'It tries the test, and warns if that fails, as when branches raced or a revision left out steps that the ' +
      'plan reads.',
  ])
  .printsJson(
    '`{passed, failed, tests: [{name, ok, message, file, ms}], unreached: [{plan, steps}]}`. With `--faults`, ' +
      'each test gains `faults: [{step_id, fault, status, writes_left, asks, assumed}]`, where `fault` is `error` ' +
      'or `crash`. With `--record`, the test file.',
  )
  .action(action(test));

async function test(files: string[], { record, ...flags }: TestFlags & { record?: string }): Promise<ExitCode> {
  if (record === undefined) return (await import('../testing/running.js')).runTests(files, flags);
  if (files.length > 0) throw new ArgumentError('--record prints the test. To save it, add: > NAME.test.yaml');
  return (await import('../testing/recording.js')).printRecording(record);
}
