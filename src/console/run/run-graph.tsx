import { lazy, type ReactNode } from 'react';
import { count } from '../../protocol/amounts.js';
import type { Summary } from '../../protocol/overview.js';
import type { TreePage, TreeRow } from '../../protocol/tree.js';
import { countIn, here, useParameters } from '../address.js';
import { useRunReading } from '../api/reading.js';
import { bounds } from '../bounds.js';
import type { GraphStep } from '../graph/step-node.js';
import { Link } from '../parts/link.js';
import { Loaded } from '../parts/notices.js';
import { Shares, statuses, StepIcon, toneOf } from '../parts/status.js';
import { Duration } from '../parts/time.js';
import { holdersOf, useFolding } from './folding.js';
import { actionOf, contentsOf, NoSteps, stateOf } from './step-words.js';

// Asked for at once, so that it loads beside the run.
const loading = import('../graph/graph.js');
const Graph = lazy(() => loading);

function noteOf(row: TreeRow, shownInside: number): ReactNode {
  const { inside, started_at, finished_at, attempts } = row;
  if (inside && inside.total > 0) {
    const isCapped = shownInside > 0 && shownInside < inside.total;
    const words = contentsOf(inside);
    return (
      <span title={words}>
        {words}
        {isCapped && ` · ${shownInside} shown`}
        {inside.turns === undefined && <Shares counts={inside.counts} />}
      </span>
    );
  }
  return (
    <>
      {stateOf(row)}
      {started_at && (
        <>
          {' '}
          · <Duration from={started_at} to={finished_at} />
        </>
      )}
      {attempts > 1 && ` · ${attempts} attempts`}
    </>
  );
}

function graphSteps(all: TreeRow[], open: string[]): GraphStep[] {
  const rows = all.filter(({ superseded }) => !superseded);
  const ids = new Set(rows.map(({ id }) => id));
  const children = Map.groupBy(rows, ({ parent }) => parent);
  return rows.map((row) => ({
    id: row.id,
    // A page may start inside a step.
    parent: row.parent !== null && ids.has(row.parent) ? row.parent : null,
    needs: row.needs,
    action:
      row.inside?.total && row.kind !== 'plan' && !row.inside.turns
        ? `${count(row.inside.total)} × ${actionOf(row)}`
        : actionOf(row),
    note: noteOf(row, children.get(row.id)?.length ?? 0),
    icon: <StepIcon step={row} />,
    tone: toneOf(row),
    isOpen: row.inside?.total ? open.includes(row.id) : undefined,
  }));
}

function Paging({ page: { offset, rows, total, next_offset } }: { page: TreePage }): ReactNode {
  const to = (start: number): string => here({ page: start, step: null });
  return (
    <p className="paging row small">
      Steps {count(offset + 1)} to {count(offset + rows.length)} of {count(total)}
      {offset > 0 && <Link to={to(Math.max(0, offset - bounds.nodesInGraph))}>Earlier</Link>}
      {next_offset !== null && <Link to={to(next_offset)}>Later</Link>}
      <Link to={here({ view: 'table', page: null })}>Find one in the table</Link>
    </p>
  );
}

/** The outermost step at which an open run is now, if its graph may have several pages. */
function useBusyStep({ run_id, totals, requests, finished_at }: Summary, isWanted: boolean): string | undefined {
  const enabled = isWanted && finished_at === null && totals.steps > bounds.nodesInGraph;
  const asking = requests[0]?.step_id;
  const query = { status: 'in_progress', limit: 1 };
  const running = useRunReading<TreePage>(run_id, 'tree', { query, enabled: enabled && !asking });
  const id = enabled ? (asking ?? running.data?.rows[0]?.id) : undefined;
  return id && (holdersOf(id)[0] ?? id);
}

export function RunGraph({ run }: { run: Summary }): ReactNode {
  const { selected, open, select, fold } = useFolding();
  const offset = countIn(useParameters(), 'page');
  const busy = useBusyStep(run, selected === null && offset === undefined);
  const at = selected ?? busy;
  const place = at === undefined ? { offset } : { at };
  const query = { open, ...place, limit: bounds.nodesInGraph, inside: bounds.instancesInGraph };
  const tree = useRunReading<TreePage>(run.run_id, 'tree', { query, keepsLast: true });
  return (
    <Loaded reading={tree}>
      {(page) => {
        if (page.total === 0) return <NoSteps />;
        const active = page.rows.find(({ status }) => ['warn', 'info'].includes(statuses[status].tone));
        return (
          <>
            {page.rows.length < page.total && <Paging page={page} />}
            <Graph
              key={page.offset}
              steps={graphSteps(page.rows, open)}
              selected={selected}
              focus={selected ?? open.findLast((id) => page.rows.some((row) => row.id === id)) ?? active?.id}
              onSelect={select}
              onFold={fold}
            />
          </>
        );
      }}
    </Loaded>
  );
}
