import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { checkPlan } from '../../src/plan/check/plan.js';
import { formatDiagnostic, readDocument } from '../../src/plan/index.js';

const options = { seed: 7, numRuns: 400 };
const words = (list: string) => fc.constantFrom(...list.split('~'));
const joined = (list: string) => fc.string({ unit: words(list), maxLength: 12 });

function readAndCheck(content: Uint8Array | string, file: string | null) {
  const { value, text, diagnostics, locate } = readDocument(content, file);
  const result = value === undefined ? { diagnostics, checked: null } : checkPlan(value, {});
  const located = locate(result.diagnostics);
  expect(result.checked === null).toBe(located.some(({ severity }) => severity === 'error'));
  for (const one of located) expect(formatDiagnostic(one, text)).toContain(one.code);
}

it('answers any bytes', () => {
  const property = fc.property(fc.uint8Array({ maxLength: 40 }), words('a.json~a.yaml~a'), readAndCheck);
  fc.assert(property, options);
});

it('answers a plan that was damaged anywhere', () => {
  const plan = { steps: [{ id: 'a', task: 'x\ny', retry: { on: ['e'] } }], output: ['${{ steps.a.output }}'] };
  const whole = fc.constantFrom(JSON.stringify(plan, null, 1), stringify(plan));
  const damage = joined('{~}~[~]~: ~,~"~\'~\n~\r~\t~ ~- ~? ~&a ~*a~!~#~|~>~%~\\~---~...~```~\u00a0~1e999~東');
  const property = fc.property(whole, fc.nat(150), fc.nat(5), damage, (text, at, cut, inserted) => {
    readAndCheck(text.slice(0, at) + inserted + text.slice(at + cut), null);
  });
  fc.assert(property, options);
});

it('answers any expression', () => {
  const source = joined(
    'steps.a~.output~.error~item~(~)~[~]~{~}~:~,~.~\'~"~\\~ if ~ else ~ for ~ in ~ not ~-~**~1~1e~len~${{~}}~\n~é',
  );
  const property = fc.property(source, (text) => {
    const reader = { id: 'b', task: `\${{ ${text} }}`, when: text, for_each: text };
    readAndCheck(JSON.stringify({ steps: [{ id: 'a', llm: { prompt: text } }, reader] }), null);
  });
  fc.assert(property, options);
});

it('answers any value in any field, and any schema', () => {
  const key = words(
    'id~steps~plan~tool~llm~args~needs~when~for_each~undo~until~judge~rules~goal~inputs~output~expect~__proto__~' +
      '$ref~type~properties~items~prefixItems~anyOf~allOf~enum~additionalProperties',
  );
  const value = fc.jsonValue({ maxDepth: 1 });
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(value, words('#~#/items~object~array~a~${{ steps.a.output }}')),
      fc.array(tie('tree'), { maxLength: 2 }),
      fc.dictionary(key, tie('tree'), { maxKeys: 3 }),
    ),
  }));
  const fields = fc.dictionary(key, tree, { maxKeys: 2 });
  const property = fc.property(fields, fields, fields, (plan, step, schema) => {
    const reader = { id: 'b', task: '${{ steps.a.output.id[0].type }}', ...step };
    readAndCheck(JSON.stringify({ steps: [{ id: 'a', llm: { prompt: 'x', schema } }, reader], ...plan }), null);
  });
  fc.assert(property, options);
});
