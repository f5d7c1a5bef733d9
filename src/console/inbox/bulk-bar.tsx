import { type ReactNode, useState } from 'react';
import { count, counted } from '../../protocol/amounts.js';
import { steeringIn } from '../../protocol/guarded.js';
import { useAction } from '../api/action.js';
import { post } from '../api/http.js';
import { runRoute } from '../api/reading.js';
import { Button } from '../parts/button.js';
import { Form } from '../parts/fields.js';
import { Notice, Refusal } from '../parts/notices.js';
import { useReason } from '../parts/reason.js';
import { hasCutValue } from './call.js';
import { type Entry, keyOf } from './entry.js';

interface Props {
  chosen: Entry[];
  /** How many are like the chosen ones, with these. */
  alike: number;
  onSelectAlike: () => void;
  onClear: () => void;
  onAnswered: (keys: string[]) => void;
}

export function BulkBar({ chosen, alike, onSelectAlike, onClear, onAnswered }: Props): ReactNode {
  const [isRejecting, setRejecting] = useState(false);
  const reason = useReason('many reason', { autoFocus: true });
  const answer = useAction(async (given: { decision: 'approve' | 'reject'; reason?: string }) => {
    const failures: unknown[] = [];
    for (const [runId, entries] of Map.groupBy(chosen, ({ run_id }) => run_id)) {
      await post(runRoute(runId, 'approvals'), { ...given, request_ids: entries.map(({ id }) => id) }).then(
        () => onAnswered(entries.map(keyOf)),
        (failure: unknown) => failures.push(failure),
      );
    }
    if (failures.length > 0) throw failures[0];
    reason.forget();
  });
  const cut = chosen.filter(hasCutValue).length;
  const guarded = chosen.filter(steeringIn).length;
  const amount = count(chosen.length);
  return (
    <section className="bulk card stack" aria-label="Selected requests">
      <div className="row">
        <strong role="status">{amount} selected</strong>
        {alike > chosen.length && (
          <Button tone="link" onClick={onSelectAlike}>
            Select all {count(alike)} alike
          </Button>
        )}
        <Button tone="link" onClick={onClear}>
          Select none
        </Button>
        {!isRejecting && (
          <div className="row end">
            <Button tone="main" busy={answer.isPending} onClick={() => answer.send({ decision: 'approve' })}>
              Approve {amount}
            </Button>
            <Button onClick={() => setRejecting(true)}>Reject {amount}…</Button>
          </div>
        )}
      </div>
      {cut > 0 && (
        <Notice tone="warn">A value is cut in {counted(cut, 'selected request')}. All of it would be used.</Notice>
      )}
      {guarded > 0 && (
        <Notice tone="warn">Outside text may have aimed {counted(guarded, 'selected call')}. Check each one.</Notice>
      )}
      {isRejecting && (
        <Form onSubmit={() => answer.send({ decision: 'reject', reason: reason.value })}>
          {reason.field}
          <div className="row">
            <Button type="submit" tone="danger" busy={answer.isPending}>
              Reject {amount}
            </Button>
            <Button onClick={() => setRejecting(false)}>Cancel</Button>
          </div>
        </Form>
      )}
      <Refusal error={answer.error} />
    </section>
  );
}
