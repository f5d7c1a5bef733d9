/** A dry run of a plan: asking for one, and what it found. */
import { LoaderCircle } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { count, counted, dollars } from '../../protocol/amounts.js';
import type { DryRun } from '../../protocol/dry-run.js';
import { undoId } from '../../protocol/logs.js';
import { type GateReason, own } from '../../protocol.js';
import { type Action, useAction } from '../api/action.js';
import { post } from '../api/http.js';
import { bounds } from '../bounds.js';
import { Button } from '../parts/button.js';
import { Notice, Refusal } from '../parts/notices.js';
import { Section } from '../parts/page.js';
import { Chips, Name, Text } from '../parts/text.js';
import { Value } from '../parts/value.js';
import { useVisit } from '../visit.js';
import { setters } from './consequences.js';

export interface DryRunning extends Action<object, DryRun> {
  isOffered: boolean;
  isShown: boolean;
  /** Also stops one that is under way. */
  close: () => void;
}

export function useDryRun(): DryRunning {
  const isOffered = useVisit().me.role === 'operator';
  const [isShown, setShown] = useState(false);
  const stopper = useRef<AbortController>(null);
  // It is an action and no reading, since its calls are real and must not be made again unasked.
  const action = useAction((body: object) => {
    stopper.current = new AbortController();
    return post<DryRun>('/api/dry-runs', body, stopper.current.signal, bounds.dryRunMs);
  });
  useEffect(() => () => stopper.current?.abort(), []);
  return {
    ...action,
    isOffered,
    isShown,
    send(body) {
      setShown(true);
      action.send(body);
    },
    close() {
      setShown(false);
      stopper.current?.abort();
    },
  };
}

export function DryRunHint(): ReactNode {
  return (
    <p className="quiet small">
      A dry run makes the reads and the model calls for real. It lists the changes, and makes none.
    </p>
  );
}

function Call({ call, gates = [] }: { call: DryRun['calls'][number]; gates: GateReason[] | undefined }): ReactNode {
  const { step_id, tool, args, gated, undo } = call;
  return (
    <li className="sentences">
      <p>
        {undo && 'The undo of '}
        <strong>
          <Text>{step_id}</Text>
        </strong>{' '}
        calls <Name>{tool}</Name>
        {gated ? (
          <>
            . It <strong>asks first</strong>
            {gates.length > 0 && `, since ${gates.map((reason) => setters[reason]).join(' and ')}`}.
          </>
        ) : (
          ', and asks nobody.'
        )}
      </p>
      {Object.keys(args).length > 0 && <Value label="Arguments" value={args} scrolls />}
    </li>
  );
}

function Found({ found }: { found: DryRun }): ReactNode {
  const { calls, gates, unknown, failed_reads, reads, usage, stopped } = found;
  const [most, setMost] = useState<number>(bounds.callsInDryRun);
  const hasSpent = usage.tokens > 0 || usage.cost_usd > 0;
  return (
    <>
      <p role="status">
        The dry run made <strong>{counted(reads, 'read')}</strong> for real
        {hasSpent && `, for ${counted(usage.tokens, 'token')} and ${dollars(usage.cost_usd)}`}, and changed nothing.
      </p>
      {stopped && (
        <Notice tone="bad" role="alert">
          It did not get to the end
          {stopped.step_id !== null && (
            <>
              , and stopped at <Name>{stopped.step_id}</Name>
            </>
          )}
          : <Text>{stopped.message}</Text>
        </Notice>
      )}
      <Section title={calls.length > 0 ? `A run would make ${counted(calls.length, 'call')}` : 'What a run would call'}>
        {calls.length > 0 ? (
          <ol className="stack">
            {calls.slice(0, most).map((call, at) => (
              <Call key={at} call={call} gates={own(gates, call.undo ? undoId(call.step_id) : call.step_id)} />
            ))}
          </ol>
        ) : (
          <p className="quiet">It came to no change, and to no call that asks first.</p>
        )}
        {calls.length > most && (
          <p className="row quiet">
            And {count(calls.length - most)} more.
            <Button tone="link" onClick={() => setMost(most * 2)}>
              Show more
            </Button>
          </p>
        )}
      </Section>
      {unknown.length > 0 && (
        <Section title="What it cannot tell">
          <p className="quiet">
            These steps read the result of a call that was not made, or wait for a person or an event.
          </p>
          <p>
            <Chips names={unknown.slice(0, bounds.namesInList)} total={unknown.length} />
          </p>
          {failed_reads.slice(0, bounds.namesInList).map(({ step_id, message }) => (
            <p key={step_id}>
              <Name>{step_id}</Name> failed, perhaps for want of a change that was not made: <Text>{message}</Text>
            </p>
          ))}
        </Section>
      )}
    </>
  );
}

export function DryRunResult({ dryRun: { error, result } }: { dryRun: DryRunning }): ReactNode {
  if (error) return <Refusal error={error} />;
  if (result) return <Found found={result} />;
  return (
    <p className="loading" role="status">
      <LoaderCircle className="spin" />
      Making the reads and the model calls…
    </p>
  );
}
