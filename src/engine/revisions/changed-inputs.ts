/** A resume may change an input that no kept step has read. */
import type { Reference } from '../../expression/index.js';
import { besideArgs, inTemplates } from '../../expression/references.js';
import type { CompiledStep } from '../../plan/compiled.js';
import { commandLine } from '../../protocol/command-line.js';
import { canonicalJson, type Diagnostic, errorAt, type JsonObject, own } from '../../protocol.js';
import type { Group, Run, Step } from '../run/run.js';
import { hasInstances } from '../run/tree.js';
import { isInDoubt, landedOf } from '../steps/ledger.js';
import { someIn } from '../steps/outcomes.js';
import { isSuperseded, isUndone, statusOfStep } from '../steps/record.js';
import { isDone } from '../steps/standing.js';
import type { Merge } from './merge.js';

/** The inputs of one plan that change, each with the input of the run that it comes from. */
type Changes = ReadonlyMap<string, string>;

/** `inputs` as a whole, or with a computed name, may be any of them. */
function changeAmong(references: Reference[], changes: Changes): string | undefined {
  for (const { name, path } of references) {
    const origin = path[0] === undefined ? changes.values().next().value : changes.get(String(path[0]));
    if (name === 'inputs' && origin !== undefined) return origin;
  }
  return undefined;
}

/** Its outcome stands, or may have had an effect that does. */
function isKept(step: Step, redo: ReadonlySet<Step>): boolean {
  const { record } = step;
  if (redo.has(step)) return false;
  const hasWritten = isInDoubt(record) || (landedOf(record) !== undefined && !isUndone(record));
  return hasWritten || isDone(step, redo) || statusOfStep(record) === 'rejected';
}

export interface InputChange {
  names: string[];
  /** For each of them that a kept step has read: the first such step. */
  readers: Map<string, Step>;
  /** The steps whose list or sub-plan came from an old value, and that hold nothing to keep. */
  startOver: Step[];
}

/** `inputs` are the new values. Those that are as before do not count. */
export function weighInputs(run: Run, inputs: JsonObject, redo: ReadonlySet<Step>): InputChange {
  const before = run.root.scope.inputs;
  const names = Object.keys(inputs).filter((name) => canonicalJson(own(before, name)) !== canonicalJson(inputs[name]));
  const readers = new Map<string, Step>();
  const startOver: Step[] = [];

  function visit({ steps }: Group, changes: Changes): void {
    for (const step of steps.filter((each) => !redo.has(each))) {
      const { spec, inner, record } = step;
      const beside = changeAmong(besideArgs(spec), changes);
      const origin = beside ?? changeAmong(inTemplates(spec.args), changes);
      if (origin === undefined) continue;
      if (!someIn(step, (each) => isKept(each, redo))) {
        if (inner && !isSuperseded(record)) startOver.push(step);
      } else if (!inner || beside !== undefined || isDone(step, redo)) {
        if (!readers.has(origin)) readers.set(origin, step);
      } else visit(inner, hasInstances(step) ? changes : passedOn(spec, changes));
    }
  }

  if (names.length > 0) visit(run.root, new Map(names.map((name) => [name, name])));
  return { names, readers, startOver };
}

export function refusalsOf(run: Run, { readers }: InputChange): Diagnostic[] {
  return [...readers].map(([name, { id }]) => {
    const message = `"${id}" has read the input "${name}" and is kept, so that input cannot be changed.`;
    const command = commandLine('resume', [run.state.runId], ['--from', id]);
    return errorAt('resume', '', message, `To redo that step with the new value, add --input to \`${command}\`.`);
  });
}

/** A revision may give an input another default, as it may change any step that has not run. */
export function defaultWarnings(run: Run, inputs: JsonObject, redo: ReadonlySet<Step>): Merge['warnings'] {
  return [...weighInputs(run, inputs, redo).readers].map(([name, { id }]) => ({
    step_id: id,
    message: `${id} keeps its result, which came from the earlier default of the input "${name}".`,
  }));
}

function passedOn({ args = {} }: CompiledStep, changes: Changes): Changes {
  return new Map(
    Object.entries(args).flatMap(([name, value]) => {
      const origin = changeAmong(inTemplates(value), changes);
      return origin === undefined ? [] : [[name, origin] as const];
    }),
  );
}
