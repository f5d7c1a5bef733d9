import { limits } from '../../limits.js';
import type { StepAgain, Trial } from '../../protocol/trial.js';
import { paint } from '../terminal/color.js';
import { table } from '../terminal/table.js';
import { count, counted } from '../terminal/text.js';
import { paragraph } from './paragraph.js';

function listLines(title: string, ids: string[]): string[] {
  if (ids.length === 0) return [];
  const more = ids.length - limits.api.stepsAgain;
  const names = ids.slice(0, limits.api.stepsAgain).join(', ') + (more > 0 ? ` and ${count(more)} more` : '');
  return [paint('bold', `${title} (${count(ids.length)})`), ...paragraph(names, '  '), ''];
}

function noteOn({ repeats_write, in_doubt, changed }: StepAgain): string {
  const notes = [repeats_write && 'writes a second time', in_doubt && 'in doubt: settled first', changed && 'changed'];
  return notes.filter(Boolean).join(', ');
}

function stepLines(title: string, steps: StepAgain[], total: number): string[] {
  if (total === 0) return [];
  const rows = table(steps, [
    { title: '  STEP', text: ({ id }) => `  ${id}`, least: 16, keepsEnd: true },
    { title: 'TOOL', text: ({ tool }) => tool ?? '', least: 10 },
    { title: 'WAS', text: ({ was, added, undone }) => (added ? '' : undone ? 'undone' : was) },
    { title: 'NOTE', text: noteOn, style: (step) => (step.repeats_write || step.in_doubt ? 'yellow' : 'dim') },
  ]);
  const more = total > steps.length ? [`  And ${count(total - steps.length)} more, which --json lists.`] : [];
  return [paint('bold', `${title} (${count(total)})`), ...(steps.length > 0 ? rows : []), ...more, ''];
}

export function trialLines(trial: Trial, what: 'resume' | 'revision'): string[] {
  const { kept, rerun, added, dropped, under_way, again, repeated_writes } = trial;
  const [doubts, goesOn] = [new Set(trial.in_doubt), new Set(under_way)];
  const marked = (ids: string[]): string[] => [
    ...ids.filter((id) => doubts.has(id)).map((id) => `${id} (its write is in doubt)`),
    ...ids.filter((id) => !doubts.has(id)),
  ];
  const [fresh, old] = [again.filter((step) => step.added), again.filter((step) => !step.added)];
  return [
    ...listLines('Kept', marked(kept.filter((id) => !goesOn.has(id)))),
    ...listLines('Kept, and still under way', marked(under_way)),
    ...stepLines('Run afresh', old, rerun.length),
    ...stepLines('Added', fresh, added.length),
    ...listLines('Dropped', marked(dropped)),
    ...(repeated_writes > 0
      ? [paint('yellow', `The ${what} would make ${counted(repeated_writes, 'write')} a second time.`)]
      : []),
    'This was a dry run, and the run is as it was.',
  ];
}
