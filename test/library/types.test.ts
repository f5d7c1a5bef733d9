import path from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { definePlan } from '../../src/library/define-plan.js';

test('the compiler refuses the marked lines, in words that name the fault, and no others', () => {
  const file = path.join(import.meta.dirname, 'typed-plans.ts');
  const options = { strict: true, module: ts.ModuleKind.NodeNext, lib: ['lib.es2023.d.ts'], types: [] };
  const host = { ...ts.createCompilerHost(options), jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  const program = ts.createProgram([file], options, host);
  const source = program.getSourceFile(file)!;
  const said = program
    .getSemanticDiagnostics(source)
    .map(({ start = 0, messageText }) => [
      source.getLineAndCharacterOfPosition(start).line + 1,
      ts.flattenDiagnosticMessageText(messageText, '\n'),
    ]);
  const marked = source.text.split('\n').flatMap((line, index) => {
    const [, words] = line.split('// refused: ');
    return words ? [[index + 2, expect.stringContaining(words)]] : [];
  });
  expect(Object.fromEntries(said)).toEqual(Object.fromEntries(marked));
});

test('both forms give the plan as it was written', () => {
  const plan = { steps: [{ id: 'a', wait: 1 }] };
  expect(definePlan(plan)).toBe(plan);
  expect(definePlan()(plan)).toBe(plan);
});
