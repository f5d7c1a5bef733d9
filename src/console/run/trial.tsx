/** What a resume or a revision would do. */
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { count, counted } from '../../protocol/amounts.js';
import type { Trial } from '../../protocol/trial.js';
import type { Json, Spelling } from '../../protocol.js';
import { post } from '../api/http.js';
import { runKey, runRoute } from '../api/reading.js';
import { bounds } from '../bounds.js';
import { Diagnostics, Notice } from '../parts/notices.js';
import { Status, Undone } from '../parts/status.js';
import { Table } from '../parts/table.js';
import { Chips, Name, Text } from '../parts/text.js';

export function useTrial(
  runId: string,
  part: 'resumption' | 'revision',
  tried: { from?: string; plan?: Json; spelling?: Spelling; base_revision?: number },
  enabled = true,
): UseQueryResult<Trial> {
  const body = { ...tried, limit: bounds.namesInList };
  return useQuery({
    queryKey: [...runKey(runId, 'settled'), part, body],
    queryFn: ({ signal }) => post<Trial>(runRoute(runId, part), body, signal),
    enabled,
    gcTime: 0,
  });
}

export function Refused({ trial: { refusal, diagnostics } }: { trial: Trial }): ReactNode {
  if (diagnostics.some(({ code }) => code !== 'resume'))
    return (
      <div role="alert">
        <Diagnostics diagnostics={diagnostics} />
      </div>
    );
  return (
    <Notice tone="bad" role="alert">
      <Text>{refusal}</Text>
    </Notice>
  );
}

function Steps({ title, ids, total }: { title: string; ids: string[]; total: number }): ReactNode {
  if (total === 0) return null;
  return (
    <div>
      <dt>{title}</dt>
      <dd>
        <Chips names={ids} total={total} />
      </dd>
    </div>
  );
}

export function Preview({ trial }: { trial: Trial }): ReactNode {
  const { again, again_total, totals, repeated_writes, warnings } = trial;
  return (
    <>
      <p>
        <strong>{counted(again_total, 'step')}</strong> would run
        {totals.kept > 0 && `, and the work of ${count(totals.kept)} is kept`}.
      </p>
      {repeated_writes > 0 && (
        <Notice tone="warn">It would make {counted(repeated_writes, 'change')} a second time.</Notice>
      )}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          <Text>{warning}</Text>
        </Notice>
      ))}
      {again.length > 0 && (
        <div className="capped" tabIndex={0}>
          <Table
            label="Steps that would run"
            rows={again}
            columns={{
              Step: ({ id, changed }) => (
                <>
                  <Name>{id}</Name> {changed && <span className="quiet small">changed</span>}
                </>
              ),
              Was: ({ was, added, undone }) =>
                added ? <span className="status good">New</span> : undone ? <Undone /> : <Status status={was} />,
              Calls: ({ tool, repeats_write, in_doubt }) => (
                <div className="row">
                  <Name>{tool}</Name>
                  {repeats_write && <p className="status warn">Repeats a change</p>}
                  {in_doubt && <p className="status warn">In doubt: asks first</p>}
                </div>
              ),
            }}
          />
        </div>
      )}
      {again_total > again.length && <p className="quiet">And {count(again_total - again.length)} more.</p>}
      {totals.kept + totals.dropped > 0 && (
        <dl className="facts">
          <Steps title="Dropped" ids={trial.dropped} total={totals.dropped} />
          <Steps title="Kept" ids={trial.kept} total={totals.kept} />
          <Steps title="Of those, still under way" ids={trial.under_way} total={totals.under_way} />
          <Steps title="With a write in doubt" ids={trial.in_doubt} total={totals.in_doubt} />
        </dl>
      )}
    </>
  );
}
