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
  .action(action(test));

async function test(files: string[], { record, ...flags }: TestFlags & { record?: string }): Promise<ExitCode> {
  if (record === undefined) return (await import('../testing/running.js')).runTests(files, flags);
  if (files.length > 0) throw new ArgumentError('--record prints the test. To save it, add: > NAME.test.yaml');
  return (await import('../testing/recording.js')).printRecording(record);
}
