import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { runSuite, type TestResult } from '../../testing/test-file.js';
import { messageOf } from '../../thrown.js';
import { type ExitCode, exitCodes } from '../exit.js';
import { ArgumentError } from '../failure.js';
import { answer, isJsonMode, print } from '../terminal/output.js';
import { safe } from '../terminal/text.js';
import { junitText } from '../views/junit.js';
import { resultLines, summaryLines } from '../views/tests.js';
import { testFiles } from './files.js';
import { Suites } from './suites.js';

export interface TestFlags {
  faults?: boolean;
  junit?: string;
}

/** `--junit` takes the next word, which may have been meant as a test. */
function refuseOverwrite(junit: string | undefined): void {
  if (junit !== undefined && /\.(ya?ml|json|[cm]?[jt]s)$/i.test(junit))
    throw new ArgumentError(`--junit would write XML to ${junit}. Give it a file of its own, such as results.xml.`);
}

async function writeJunit(file: string, results: TestResult[]): Promise<void> {
  try {
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, junitText(results));
  } catch (error) {
    throw new ArgumentError(`--junit cannot write its file. ${messageOf(error)}`);
  }
}

export async function runTests(given: string[], { faults = false, junit }: TestFlags): Promise<ExitCode> {
  refuseOverwrite(junit);
  const suites = new Suites();
  const tests: TestResult[] = [];
  try {
    for (const suite of await suites.read(await testFiles(given))) {
      if (!isJsonMode()) print([safe(suite.file ?? '')]);
      for await (const result of runSuite(suite, faults)) {
        tests.push(result);
        if (!isJsonMode()) print(resultLines(result));
      }
    }
  } finally {
    await suites.close();
  }
  if (junit !== undefined) await writeJunit(junit, tests);
  const failed = tests.filter(({ ok }) => !ok).length;
  const unreached = [...suites.unreached].flatMap(([plan, steps]) =>
    steps.size > 0 ? { plan, steps: [...steps] } : [],
  );
  const summary = { passed: tests.length - failed, failed, tests, unreached };
  answer(summary, () => summaryLines(summary));
  return failed > 0 ? exitCodes.failed : exitCodes.ok;
}
