import { X } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { count, dollars } from '../../protocol/amounts.js';
import type { Summary } from '../../protocol/overview.js';
import { partNamed } from '../../protocol/step-tree/agents.js';
import type { TreePage } from '../../protocol/tree.js';
import { hasEnded, type Judgment, type RunEvent, type StepReport } from '../../protocol.js';
import { go, here, path } from '../address.js';
import { type Pace, useRunReading } from '../api/reading.js';
import { bounds } from '../bounds.js';
import { entryOf } from '../inbox/entry.js';
import { useOpenRequest } from '../inbox/open-request.js';
import { RequestList } from '../inbox/request-list.js';
import { Link } from '../parts/link.js';
import { Loaded, Notice } from '../parts/notices.js';
import { Facts, Section } from '../parts/page.js';
import { Status, statuses } from '../parts/status.js';
import { Name, Text } from '../parts/text.js';
import { Duration, Time } from '../parts/time.js';
import { useMay, useVisit } from '../visit.js';
import { Decided, decisionsOn, useDecisions } from './conversation/decisions.js';
import { sentenceOf } from './event-words.js';
import { Failure } from './failure.js';
import { useFolding } from './folding.js';
import { Log } from './log.js';
import { LockNotice } from './situation.js';
import { StepValues } from './step-values.js';
import { actionOf } from './step-words.js';

function JudgmentItem({ judgment }: { judgment: Judgment }): ReactNode {
  const { action, reasoning, feedback, rule_matched, confidence, llm_used } = judgment;
  const judge = llm_used
    ? `a model, ${Math.round(100 * confidence)}% sure`
    : rule_matched && `the rule ${rule_matched}`;
  return (
    <li>
      <strong>{action}</strong>{' '}
      <span className="quiet">
        <Text>{judge && `by ${judge}`}</Text>
      </span>
      <p>
        <Text>{[...new Set([reasoning, feedback])].filter(Boolean).join(' ')}</Text>
      </p>
    </li>
  );
}

function History({ runId, stepId, pace }: { runId: string; stepId: string; pace: Pace }): ReactNode {
  const events = useRunReading<RunEvent[]>(runId, 'events', {
    query: { step_id: stepId, limit: bounds.eventsInPage },
    pace,
    keepsLast: true,
  });
  return (
    <Loaded reading={events}>
      {(list) => (
        <ol className="history">
          {list.map((event) => (
            <li key={event.seq}>
              <Time at={event.at} as="clock" />
              <Text>{sentenceOf(event)}</Text>
            </li>
          ))}
          {list.length === bounds.eventsInPage && <li>The rest is under Audit.</li>}
        </ol>
      )}
    </Loaded>
  );
}

/** The step's row, if it is an agent's turn or call. Only its parent tells it from an instance of a loop with that name. */
function useAgentRow(runId: string, id: string): TreePage['rows'][number] | undefined {
  const agent = partNamed(id)?.agent;
  const tree = useRunReading<TreePage>(runId, 'tree', { query: { at: id, limit: 1 }, enabled: agent !== undefined });
  return tree.data?.rows.find((row) => row.id === id && row.parent === agent);
}

function Step({ run, step, pace, asks }: { run: Summary; step: StepReport; pace: Pace; asks: boolean }): ReactNode {
  const { id, kind, status, error, undo, attempts, judgments, needs = [], started_at, finished_at } = step;
  const { usage } = step;
  const [showsHistory, setShowsHistory] = useState(attempts > 1);
  const [showsLog, setShowsLog] = useState(false);
  const row = useAgentRow(run.run_id, id);
  const part = row && partNamed(id);
  const decisions = useDecisions(run, part ? [step] : []);
  const { me } = useVisit();
  const mayRedo = useMay()('resume') && me.role !== 'agent';
  // A summary has only the oldest requests.
  const listed = run.requests.find(({ step_id }) => step_id === id);
  const isUnlisted =
    !listed && run.totals.requests > run.requests.length && statuses[undo?.status ?? status].tone === 'warn';
  const unlisted = useOpenRequest(run.run_id, id, isUnlisted).data;
  const request = isUnlisted ? unlisted : listed;
  const entries = request ? [entryOf(request, run)] : [];
  const facts = {
    Status: <Status status={status} />,
    Calls: <Name>{actionOf(step)}</Name>,
    Started: started_at && <Time at={started_at} as="clock" />,
    [finished_at ? 'Took' : 'So far']: started_at && <Duration from={started_at} to={finished_at} />,
    Attempts: attempts > 0 && count(attempts),
    Model: usage?.model && <Name>{usage.model}</Name>,
    Tokens: usage && `${count(usage.input_tokens)} in, ${count(usage.output_tokens)} out`,
    Cost: usage && dollars(usage.cost_usd),
    Undo: undo && (undo.status === 'completed' ? 'Undone' : statuses[undo.status].word),
    Needs:
      needs.length > 0 &&
      needs.slice(0, bounds.namesInList).map((need) => (
        <Link key={need} className="chip" to={here({ step: need })}>
          <Text>{need}</Text>
        </Link>
      )),
  };
  return (
    <>
      {step.description && (
        <p>
          <Text>{step.description}</Text>
        </p>
      )}
      <Facts facts={facts} />
      {part && (
        <p>
          <Link to={here({ step: part.agent, at: id })}>
            See it in the conversation of <Name>{part.agent}</Name>
          </Link>
        </p>
      )}
      {error && (
        <Failure
          title={row?.excused ? 'The model is told of this error' : 'Error'}
          error={error}
          isExcused={row?.excused}
        />
      )}
      {undo?.error && <Failure title="Its undo failed" error={undo.error} />}
      {step.skip_reason && (
        <Notice>
          Skipped: <Text>{step.skip_reason}</Text>
        </Notice>
      )}
      {step.waiting_for && <LockNotice wait={step.waiting_for} />}
      {asks && <RequestList entries={entries} empty={null} isAlone />}
      {part && <Decided stepId={id} decisions={decisionsOn(step, decisions)} />}
      <StepValues {...{ run, step, pace }} isTurn={part?.role === 'turn'} isAsking={asks && entries.length > 0} />
      {judgments.length > 0 && (
        <Section title="Judgments">
          <ol className="stack">
            {judgments.map((judgment, at) => (
              <JudgmentItem key={at} judgment={judgment} />
            ))}
          </ol>
        </Section>
      )}
      {started_at && (
        <>
          {/* The log of an agent has every prompt and result again, which may be megabytes. */}
          {kind === 'agent' ? (
            <details onToggle={({ currentTarget }) => setShowsLog(currentTarget.open)}>
              <summary>Log</summary>
              {showsLog && <Log run={run} stepId={id} />}
            </details>
          ) : (
            <Section title="Log">
              <Log run={run} stepId={id} />
            </Section>
          )}
          <details open={showsHistory} onToggle={({ currentTarget }) => setShowsHistory(currentTarget.open)}>
            <summary>Attempts and history</summary>
            {showsHistory && <History runId={run.run_id} stepId={id} pace={pace} />}
            {attempts > 1 && <p className="quiet small">A retry that came within a second has no entry.</p>}
          </details>
        </>
      )}
      {mayRedo && hasEnded(run.status) && !step.superseded && (
        <div>
          <Link className="button" to={here({ do: 'resume', from: id })}>
            Resume from this step…
          </Link>
        </div>
      )}
    </>
  );
}

export function StepPanel({ run, stepId, asks }: { run: Summary; stepId: string; asks: boolean }): ReactNode {
  // A step that has ended may hold megabytes, and is not read again at every event.
  const [pace, setPace] = useState<Pace>(hasEnded(run.status) ? 'settled' : 'moving');
  const step = useRunReading<StepReport>(run.run_id, path`steps/${stepId}`, { pace, keepsLast: true });
  const due = step.data?.status === 'completed' || hasEnded(run.status) ? 'settled' : 'moving';
  if (step.data && !step.isPlaceholderData && due !== pace) setPace(due);

  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    panel.current?.focus({ preventScroll: true });
    return () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body)
        opener.focus({ preventScroll: true });
    };
  }, []);
  const { open } = useFolding();
  const closed = here({ step: null, open, view: new URLSearchParams(location.search).get('view') ?? 'graph' });

  return (
    <aside
      ref={panel}
      className="panel"
      aria-label="The selected step"
      tabIndex={-1}
      onKeyDown={({ key }) => key === 'Escape' && go(closed)}
    >
      <header>
        <h2>
          <Text>{stepId}</Text>
        </h2>
        <Link className="button plain icon" aria-label="Close the step" to={closed}>
          <X />
        </Link>
      </header>
      <Loaded
        reading={step}
        missing={<Notice>This run has no such step. Choose one in the graph or the table.</Notice>}
      >
        {(data) => <Step run={run} step={data} pace={pace} asks={asks} />}
      </Loaded>
    </aside>
  );
}
