import type { ReactNode } from 'react';
import { count } from '../../protocol/amounts.js';
import type { Summary } from '../../protocol/overview.js';
import type { TreeRow } from '../../protocol/tree.js';
import { go, here, useParameters } from '../address.js';
import { ChoiceField, TextField } from '../parts/fields.js';
import { statuses, stepStatuses } from '../parts/status.js';
import { Name, Text } from '../parts/text.js';
import { Duration } from '../parts/time.js';
import { useSettled } from '../settled.js';
import { StepRows } from './step-rows.js';
import { actionOf, contentsOf, stateOf } from './step-words.js';

const head = ['Status', 'Calls', 'Attempts', 'Took', 'Note'].map((label) => (
  <div key={label} role="columnheader">
    {label}
  </div>
));

function cells(row: TreeRow): ReactNode {
  const { attempts, started_at, finished_at, error, skip_reason, inside, description } = row;
  return (
    <>
      <div role="cell">{stateOf(row)}</div>
      <div role="cell" className="quiet">
        <Name>{actionOf(row)}</Name>
      </div>
      <div role="cell">{attempts || ''}</div>
      <div role="cell">
        <Duration from={started_at} to={finished_at} />
      </div>
      <div role="cell" className={error && !row.excused ? 'fault' : 'quiet'}>
        <Text>{inside?.total ? contentsOf(inside) : (error?.message ?? skip_reason ?? description)}</Text>
      </div>
    </>
  );
}

export function StepTable({ run: { run_id, step_counts } }: { run: Summary }): ReactNode {
  const parameters = useParameters();
  const typed = parameters.get('search') ?? '';
  const search = useSettled(typed.trim());
  const status = stepStatuses.find((each) => each === parameters.get('status'));
  const choices = stepStatuses
    .filter((each) => step_counts[each] ?? each === status)
    .map((each): [string, string] => [each, `${statuses[each].word} (${count(step_counts[each] ?? 0)})`]);
  return (
    <>
      <div className="filters">
        <TextField
          label="Find a step"
          type="search"
          value={typed}
          onChange={(text) => go(here({ search: text }), { replace: true })}
        />
        <ChoiceField
          label="Status"
          value={status ?? ''}
          choices={[['', 'Any'], ...choices]}
          onChange={(next) => go(here({ status: next }))}
        />
      </div>
      <StepRows
        runId={run_id}
        className="as-table"
        filter={search || status ? { search, status } : undefined}
        head={head}
        cells={cells}
      />
    </>
  );
}
