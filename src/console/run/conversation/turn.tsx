import type { ReactNode } from 'react';
import type { Summary } from '../../../protocol/overview.js';
import type { Json, StepReport } from '../../../protocol.js';
import { Name } from '../../parts/text.js';
import { isLong, Value } from '../../parts/value.js';
import { saidIn } from './said.js';
import { Speech } from './speech.js';
import { LiveReply, Reasoning } from './streamed.js';

interface Props {
  run: Summary;
  turn: StepReport;
  /** What to call its calls, where their own steps do not follow. */
  callLabel?: string;
}

function Said({ label, value }: { label: string; value: Json }): ReactNode {
  if (value === '') return null;
  return typeof value === 'string' && !isLong(value) ? (
    <Speech text={value} />
  ) : (
    <Value {...{ label, value }} scrolls />
  );
}

/** What the model says in a turn. */
export function Reply({ run, turn, callLabel }: Props): ReactNode {
  if (turn.status === 'in_progress') return <LiveReply run={run} turnId={turn.id} />;
  const { text, answer, calls } = saidIn(turn);
  return (
    <>
      {turn.attempts > 0 && <Reasoning run={run} turnId={turn.id} />}
      {text !== undefined && <Said label="Reply" value={text} />}
      {answer !== undefined && <Said label="Answer" value={answer} />}
      {callLabel !== undefined &&
        calls.map(({ name, args }, at) => (
          <Value
            key={at}
            label={
              <>
                {callLabel} <Name>{name}</Name>
              </>
            }
            value={args}
            scrolls
          />
        ))}
    </>
  );
}
