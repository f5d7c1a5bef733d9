import type { Document } from '../../plan/index.js';
import { type Diagnostic, isError } from '../../protocol.js';
import { action, defineCommand } from '../command.js';
import { exitCodes, type ExitCode } from '../exit.js';
import { ArgumentError } from '../failure.js';
import { type ProseOption, proseOption } from '../options.js';
import { answer } from '../terminal/output.js';
import { counted, safe } from '../terminal/text.js';

export const validateCommand = defineCommand('validate', 'Check plans against the configured tools, with no server', [
  'dplan validate plans/*.yaml',
  'dplan validate release.yaml --fix',
])
  .argument('<plans...>', 'JSON, YAML, TypeScript or JavaScript files, names of plans, or - for standard input')
  .option('--fix', 'mend each fault that has one likely repair, in the file itself')
  .addOption(proseOption())
  .rules(
    'It exits 2 if a plan has an error. Warnings alone exit 0.',
    '`--fix` says what it changed, and reports what is left. See [diagnostics](diagnostics.md).',
  )
  .printsJson(
    '`{file, valid, diagnostics}`, one line for each file. With `--fix`, `fixed` lists the diagnostics that were ' +
      'mended.',
  )
  .action(action(validatePlans));

async function validatePlans(files: string[], { prose, fix }: ProseOption & { fix?: boolean }): Promise<ExitCode> {
  if (fix && files.includes('-')) throw new ArgumentError('--fix changes files, so it cannot take standard input.');
  const [
    { withCatalog, perform, validate },
    { asPlan, withProse },
    { planNamedBy, readDataOrModule },
    { diagnosticLines },
  ] = await Promise.all([
    import('../catalog.js'),
    import('../../plan/index.js'),
    import('../plan-argument.js'),
    import('../views/diagnostics.js'),
  ]);
  const mending = fix ? await import('../mending.js') : null;
  return withCatalog(async (caller) => {
    async function check(read: Document): Promise<Diagnostic[]> {
      const { value: plan, numbers, diagnostics, locate } = withProse(asPlan(read), prose);
      if (diagnostics.some(isError)) return diagnostics;
      const found = await perform(validate, { plan, spelling: { plan: numbers } }, caller);
      return [...diagnostics, ...locate(found.diagnostics)];
    }

    let exit: ExitCode = exitCodes.ok;
    for (const given of files) {
      const named = planNamedBy(given, caller.catalog.checkContext.plans);
      const file = named?.file ?? given;
      // A named plan has been given an id, and `--fix` needs it as it was written.
      const read = named?.diagnostics.some(isError) ? named : await readDataOrModule(file);
      const { document = read, fixed } = (await mending?.mendFile(file, read, check)) ?? {};
      const diagnostics = await check(document);
      const errors = diagnostics.filter(isError).length;
      answer({ file, valid: errors === 0, diagnostics, fixed }, () => [
        ...(mending?.fixedLines(fixed ?? []) ?? []),
        ...diagnosticLines(diagnostics, document),
        `${safe(file)}: ${verdict(errors, diagnostics.length - errors)}${fixNote(file, diagnostics, fixed)}`,
      ]);
      if (errors > 0) exit = exitCodes.usage;
    }
    return exit;
  });
}

function verdict(errors: number, warnings: number): string {
  return (errors > 0 ? counted(errors, 'error') : 'valid') + (warnings > 0 ? `, ${counted(warnings, 'warning')}` : '');
}

function fixNote(file: string, left: Diagnostic[], fixed: Diagnostic[] | undefined): string {
  if (fixed) return fixed.length > 0 ? `, ${fixed.length} fixed` : '';
  const fixable = left.filter((one) => one.fix && one.file === file).length;
  return fixable > 0 && file !== '-' ? `; --fix may mend ${fixable}` : '';
}
