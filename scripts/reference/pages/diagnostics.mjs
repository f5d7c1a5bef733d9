import { diagnosticCodes } from '../../../dist/plan/diagnostic-codes.js';
import { runErrorTypes, stepErrorTypes } from '../../../dist/protocol/error-types.js';
import { isPermanent, isUncertain } from '../../../dist/protocol/retry.js';
import { code, table } from '../markdown.mjs';

export const title = 'Diagnostics and errors';
export const source = 'src/plan/diagnostic-codes.ts and src/protocol/error-types.ts';

const codes = Object.entries(diagnosticCodes).sort(([a], [b]) => a.localeCompare(b));

function codeTable(wanted) {
  const rows = codes.filter(([, { severity }]) => severity === wanted).map(([name, { cause }]) => [code(name), cause]);
  return table(['Code', 'Cause'], rows);
}

function repairTable() {
  const rows = [...new Set(codes.flatMap(([, { repairs }]) => repairs))].map((repair) => {
    const mended = codes.filter(([, { repairs }]) => repairs.includes(repair));
    return [repair.fault, repair.becomes, mended.map(([name]) => code(name)).join(', ')];
  });
  return table(['Fault', 'Becomes', 'Codes'], rows);
}

function retryNote(error) {
  if (isPermanent(error)) return ' Never retried.';
  return isUncertain(error) ? ' From a call, it is retried, or leaves a write in doubt.' : '';
}

function typeTable(types) {
  const rows = Object.keys(types)
    .sort()
    .map((type) => [code(type), types[type] + retryNote({ type })]);
  return table(['Type', 'Cause'], rows);
}

export const sections = () => [
  'A **diagnostic** says that a plan is wrong, before it runs. An **error** says why a step or a run failed.',
  '## Diagnostics',
  'One check reports all the faults of a plan. With `--json`, each is `{code, severity, message, path, file, line, column, hint}`, and may have a [`fix`](#fixes).',
  '### Errors',
  'A plan with one of these starts no step.',
  codeTable('error'),
  "For `unknown_output` and `type_mismatch`, references are followed through an input's type, a tool's output schema, a model's `schema`, the list of a `for_each`, and `item`. A key is refused only under `additionalProperties: false` or on a value that has no keys, and a type only if no option of a union fits. Numbers and whole numbers fit each other, and any list fits a list argument until the step runs.",
  '### Warnings',
  'These change nothing in a run. `run` and `resume` print them on standard error, under `--json` too, and the run logs each as a `warning` event.',
  codeTable('warning'),
  '### Fixes',
  '`dplan validate plan.yaml --fix` mends each fault that has exactly one likely repair, says what it changed, and reports what is left. Read the changes: a guess can be wrong.',
  repairTable(),
  "Comments, layout, line ends and encoding stay. It leaves alone a file that it cannot parse, a module, a plan of another format, and the named plans that a file includes. A price like `2.50` and a script's `${item}` get no fix, and one is left out if it would also change another value, as through an anchor.",
  "For a program, a diagnostic's `fix` is `{path, value}` to replace a value, or `{path, rename}` to rename the key at `path`.",
  '## Error types',
  "An error is `{type, message}`. The type is what [`retry.on`](plan.md#retry) and a rule's `error_type` match, and a tool of your own may throw any. [Runs](../concepts/runs.md) says what is retried.",
  '### Of a step',
  typeTable(stepErrorTypes),
  '### Of a run',
  "A run that a step stops has that step's error. It may also have `goal_unmet`, `limit`, an error of the expressions in its `output`, or one of these.",
  typeTable(runErrorTypes),
];
