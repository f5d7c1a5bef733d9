import { type ReactNode, useEffect } from 'react';
import type { Explained } from '../../protocol/explained.js';
import type { Summary } from '../../protocol/overview.js';
import { pagePath } from '../../protocol/pages.js';
import { hasEnded } from '../../protocol.js';
import { go, useParameters, withQuery } from '../address.js';
import { useAction } from '../api/action.js';
import { post } from '../api/http.js';
import { runRoute } from '../api/reading.js';
import { Button } from '../parts/button.js';
import { Form } from '../parts/fields.js';
import { Loaded, Refusal } from '../parts/notices.js';
import { useReason } from '../parts/reason.js';
import { Text } from '../parts/text.js';
import { Preview, Refused, useTrial } from '../run/trial.js';
import { useMay, useVisit } from '../visit.js';

interface Props {
  run: Summary;
  /** The revision that the draft was made from. */
  base: number | undefined;
  explained: Explained;
  isStale: boolean;
  onDone: () => void;
}

/** Gives a draft to a run: as a revision while it is open, and as the plan to resume with once it has ended. */
export function ReviseForm({ run, base, explained: { plan, spelling }, isStale, onDone }: Props): ReactNode {
  const { role } = useVisit().me;
  const reason = useReason(`revise ${run.run_id}`, {
    hint: 'Steps that have completed are kept, and cannot be changed.',
  });
  const part = hasEnded(run.status) ? 'resume' : 'revise';
  const from = useParameters().get('from') ?? undefined;
  const may = useMay(run.started_by ?? null)(part);
  const trial = useTrial(
    run.run_id,
    part === 'resume' ? 'resumption' : 'revision',
    { plan, spelling, ...(part === 'resume' ? { from } : { base_revision: base }) },
    may,
  );
  // An open run moves on while its plan is being edited.
  const [{ refetch }, standing] = [trial, JSON.stringify([run.revision, run.step_counts])];
  useEffect(() => {
    if (may) void refetch({ cancelRefetch: false });
  }, [may, refetch, standing]);
  const isUnforeseen = part === 'resume' ? trial.data === undefined : trial.isLoading;
  const send = useAction(
    (body: object, token) =>
      post(
        runRoute(run.run_id, part),
        part === 'revise' ? { ...body, base_revision: base, token } : { ...body, from, asked_at: run.finished_at },
      ),
    () => {
      reason.forget();
      onDone();
      go(withQuery(pagePath(run.run_id), { view: 'graph' }));
    },
  );
  if (!may)
    return (
      <p className="quiet">
        Your role, {role}, cannot {part} this run.
      </p>
    );
  if (trial.data?.refusal) return <Refused trial={trial.data} />;
  return (
    <Form onSubmit={() => send.send({ plan, spelling, reason: reason.value })}>
      <Loaded reading={trial}>{(found) => <Preview trial={found} />}</Loaded>
      {reason.field}
      <Refusal error={send.error} />
      <div>
        <Button type="submit" tone="main" busy={send.isPending || isStale || isUnforeseen}>
          {part === 'revise' ? 'Revise the run' : 'Resume with this plan'}
          {part === 'resume' && from !== undefined && <Text>{`from ${from}`}</Text>}
        </Button>
      </div>
    </Form>
  );
}
