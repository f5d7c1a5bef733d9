/** One turn or call of a conversation. */
import { type ReactNode, useEffect, useRef } from 'react';
import type { StepRow, Summary } from '../../../protocol/overview.js';
import { describeSpending } from '../../../protocol/spending.js';
import { partNamed } from '../../../protocol/step-tree/agents.js';
import { encloses } from '../../../protocol/step-tree/source.js';
import type { DecisionRecord } from '../../../protocol.js';
import { here } from '../../address.js';
import { Link } from '../../parts/link.js';
import { statuses, StepIcon } from '../../parts/status.js';
import { Name, Text } from '../../parts/text.js';
import { Value } from '../../parts/value.js';
import { Failure } from '../failure.js';
import { actionOf, stateOf } from '../step-words.js';
import { CallValues } from './call.js';
import { Decided, decisionsOn } from './decisions.js';
import type { Chosen } from './said.js';
import { Reply } from './turn.js';

interface Props {
  run: Summary;
  step: StepRow;
  /** For a call: what the model gave, and whether that is whole. */
  chosen?: Chosen & { isWhole: boolean };
  decisions: DecisionRecord[];
  /** No step follows it, nor will. */
  isEnd: boolean;
  isSought: boolean;
}

/** A summary has only the oldest requests, so a step's own status counts too. */
function askingIn({ requests }: Summary, step: StepRow): string | undefined {
  if (statuses[step.status].tone === 'warn') return step.id;
  return requests.find(({ step_id }) => step_id === step.id || encloses(step, step_id ?? ''))?.step_id ?? undefined;
}

export function Item({ run, step, chosen, decisions: all, isEnd, isSought }: Props): ReactNode {
  const { id, args, error, excused, cut } = step;
  const isTurn = partNamed(id)?.role === 'turn';
  const decisions = decisionsOn(step, all);
  const asking = askingIn(run, step);
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isSought) item.current?.scrollIntoView({ block: 'start' });
  }, [isSought]);
  // The first turn's words are the opening, which stands above.
  const news = isTurn && !id.endsWith('[0]') ? args.prompt : undefined;
  const isCut = isTurn ? cut?.includes('output') || (cut && news !== undefined) : cut;
  const whole = here({ step: id });
  return (
    <li ref={item} className={`section ${isTurn ? 'turn' : 'call'}`} aria-current={isSought || undefined}>
      <div className="row tight">
        <StepIcon step={step} />
        <Link className="name" to={whole}>
          <Text>{id.slice(id.lastIndexOf('/') + 1)}</Text>
        </Link>
        {!isTurn && (
          <strong>
            <Name>{step.tool ?? chosen?.name ?? actionOf(step)}</Name>
          </strong>
        )}
        <span className="quiet small">{stateOf(step)}</span>
        <span className="quiet small end">{describeSpending(step.usage)}</span>
      </div>
      {news !== undefined && <Value label="It is told" value={news} scrolls />}
      {isTurn ? (
        <Reply run={run} turn={step} callLabel={isEnd ? 'Chosen, and not called:' : undefined} />
      ) : (
        <CallValues call={step} chosen={chosen?.isWhole ? chosen : undefined} decisions={decisions} />
      )}
      <Decided stepId={id} decisions={decisions} />
      {error && (
        <Failure title={excused ? 'The model is told of this error' : 'Error'} error={error} isExcused={excused} />
      )}
      {isCut && (
        <p className="quiet small">
          Some of this is cut. <Link to={whole}>See it whole</Link>
        </p>
      )}
      {asking !== undefined && (
        <div>
          <Link className="button main" to={here({ step: asking })}>
            See the request
          </Link>
        </div>
      )}
    </li>
  );
}
