import { Inbox } from 'lucide-react';
import { type ReactNode, Suspense, useEffect } from 'react';
import { count, dollars } from '../../protocol/amounts.js';
import type { Summary } from '../../protocol/overview.js';
import type { TreePage } from '../../protocol/tree.js';
import { go, here, useParameters } from '../address.js';
import { useRunReading } from '../api/reading.js';
import { entryOf } from '../inbox/entry.js';
import { RequestList } from '../inbox/request-list.js';
import { Empty, Loaded, Loading } from '../parts/notices.js';
import { Facts, Labels, Page, Tabs } from '../parts/page.js';
import { Meter, Status, stepStatuses, tally } from '../parts/status.js';
import { Text } from '../parts/text.js';
import { Duration, Time } from '../parts/time.js';
import { UnknownRun } from '../parts/unknown-run.js';
import { Origin } from '../runs/origin.js';
import { Audit } from './audit.js';
import { Details } from './details.js';
import { useFolding } from './folding.js';
import { useLiveRun } from './live.js';
import { Log } from './log.js';
import { Revisions } from './revisions.js';
import { RunActions } from './run-actions.js';
import { RunGraph } from './run-graph.js';
import { Situation } from './situation.js';
import { StepPanel } from './step-panel.js';
import { StepTable } from './step-table.js';
import { Timeline } from './timeline.js';

function Requests({ run }: { run: Summary }): ReactNode {
  const more = run.totals.requests - run.requests.length;
  const empty = (
    <Empty Icon={Inbox} title="No open requests">
      This run waits for nobody. Earlier answers are under Audit.
    </Empty>
  );
  return (
    <div className="reading narrow">
      <RequestList entries={run.requests.map((request) => entryOf(request, run))} empty={empty} />
      {more > 0 && <p className="centre quiet">{count(more)} more will show as these are answered.</p>}
    </div>
  );
}

const graph = { name: 'graph', label: 'Graph', View: RunGraph };
const views: { name: string; label: string; View: (props: { run: Summary }) => ReactNode }[] = [
  graph,
  { name: 'timeline', label: 'Timeline', View: Timeline },
  { name: 'table', label: 'Table', View: StepTable },
  { name: 'requests', label: 'Requests', View: Requests },
  { name: 'log', label: 'Log', View: Log },
  { name: 'details', label: 'Inputs and output', View: Details },
  { name: 'revisions', label: 'Revisions', View: Revisions },
  { name: 'audit', label: 'Audit', View: Audit },
];

/** A link that names no view opens a failed run on the step that is why. */
function useOpeningOnCause(cause: string | null | undefined): void {
  useEffect(() => {
    if (cause && location.search === '') go(here({ view: graph.name, step: cause }), { replace: true });
  }, [cause]);
}

/** What an agent got over stands apart, so that it does not pass for the run's own failure. */
function endingsOf({ step_counts, excused_counts = {} }: Summary): string {
  const own = stepStatuses.map(
    (status) => [status, (step_counts[status] ?? 0) - (excused_counts[status] ?? 0)] as const,
  );
  const excused = tally(excused_counts);
  return tally(Object.fromEntries(own)) + (excused && `; in agents’ calls: ${excused}`);
}

function Run({ run, cause }: { run: Summary; cause: string | null }): ReactNode {
  const parameters = useParameters();
  const { selected } = useFolding();
  const view = views.find(({ name }) => name === parameters.get('view')) ?? graph;
  const { run_id, progress, metrics, labels = {} } = run;
  const counts: Record<string, number> = { requests: run.totals.requests, revisions: run.revision - 1 };
  const tabs = views.map(({ name, label }) => ({
    label,
    to: here({ view: name, page: null }),
    isCurrent: name === view.name,
    count: Math.max(0, counts[name] ?? 0),
  }));
  const isOnlyRequest = selected !== null && run.totals.requests === 1 && run.requests[0]?.step_id === selected;
  const undone = run.rollback.undone > 0 ? ` (${count(run.rollback.undone)} undone)` : '';
  const facts = {
    Plan: <Text>{run.plan_id}</Text>,
    Started: <Time at={run.started_at} />,
    By: <Origin run={run} />,
    [run.finished_at ? 'Took' : 'So far']: <Duration from={run.started_at} to={run.finished_at} />,
    Steps: run.finished_at ? endingsOf(run) + undone : <Meter {...progress} />,
    Cost: metrics.cost_usd > 0 && dollars(metrics.cost_usd),
    Tokens: metrics.tokens > 0 && count(metrics.tokens),
    Labels: Object.keys(labels).length > 0 && <Labels labels={labels} />,
  };
  return (
    <Page
      title={run_id}
      about={run.goal && <Text>{run.goal}</Text>}
      badge={<Status status={run.status} isBadge />}
      actions={<RunActions run={run} />}
      width="full"
    >
      <Facts facts={facts} />
      <Situation run={run} cause={cause} showsRequests={view.name === 'requests' || isOnlyRequest} />
      <Tabs label="Views of the run" tabs={tabs} />
      <div className="split">
        <div className="view">
          <Suspense fallback={<Loading />}>
            <view.View run={run} />
          </Suspense>
        </div>
        {selected !== null && <StepPanel key={selected} run={run} stepId={selected} asks={view.name !== 'requests'} />}
      </div>
    </Page>
  );
}

export default function RunPage({ runId }: { runId: string }): ReactNode {
  useLiveRun(runId);
  const summary = useRunReading<Summary>(runId, 'summary');
  const cause = useRunReading<TreePage>(runId, 'tree', { query: { limit: 1 }, pace: 'settled' }).data?.cause;
  useOpeningOnCause(cause);
  if (summary.data)
    return (
      <Loaded reading={summary} missing={<UnknownRun runId={runId} />}>
        {(run) => <Run run={run} cause={cause ?? null} />}
      </Loaded>
    );
  return (
    <Page title={runId}>
      <Loaded reading={summary} missing={<UnknownRun runId={runId} />}>
        {() => null}
      </Loaded>
    </Page>
  );
}
