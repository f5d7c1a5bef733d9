/** The results of tests as JUnit XML, which CI services read. */
import type { TestResult } from '../../testing/test-file.js';
import { safeLines } from '../terminal/text.js';

/** XML has no way to write most control characters, nor half of a surrogate pair. */
function escaped(text: string): string {
  return safeLines(text)
    .join('\n')
    .replace(/[\p{Surrogate}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[&<>"\n]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function totals(results: TestResult[]): string {
  const seconds = results.reduce((sum, { ms }) => sum + ms, 0) / 1000;
  return `tests="${results.length}" failures="${results.filter(({ ok }) => !ok).length}" time="${seconds}"`;
}

function caseLine({ name, file, ms, message }: TestResult): string {
  const failure =
    message === null
      ? ''
      : `<failure message="${escaped(message.split('\n', 1).join())}">${escaped(message)}</failure>`;
  return `    <testcase name="${escaped(name)}" classname="${escaped(file ?? '')}" time="${ms / 1000}">${failure}</testcase>`;
}

export function junitText(results: TestResult[]): string {
  const suites = [...new Set(results.map(({ file }) => file))].flatMap((file) => {
    const own = results.filter((result) => result.file === file);
    return [`  <testsuite name="${escaped(file ?? '')}" ${totals(own)}>`, ...own.map(caseLine), '  </testsuite>'];
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals(results)}>`,
    ...suites,
    '</testsuites>',
    '',
  ].join('\n');
}
