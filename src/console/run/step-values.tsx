/** What went into a step and what came of it. */
import type { ReactNode } from 'react';
import type { Summary } from '../../protocol/overview.js';
import type { StepReport } from '../../protocol.js';
import type { Pace } from '../api/reading.js';
import { wordsIn } from '../parts/model-words.js';
import { Value } from '../parts/value.js';
import { Conversation } from './conversation/conversation.js';
import { Reply } from './conversation/turn.js';

interface Props {
  run: Summary;
  step: StepReport;
  pace: Pace;
  isTurn: boolean;
  /** Its request is shown, which has what goes in. */
  isAsking: boolean;
}

export function StepValues({ run, step, pace, isTurn, isAsking }: Props): ReactNode {
  const { kind, args, output, status } = step;
  const result = (output !== null || status === 'completed') && (
    <Value label={kind === 'llm' ? 'Reply' : 'Output'} value={output} scrolls />
  );
  if (kind === 'agent') {
    const awaitsStart = isAsking && status === 'awaiting_approval';
    return (
      <>
        {result}
        {step.started_at !== null && !awaitsStart && <Conversation run={run} agent={step} pace={pace} />}
      </>
    );
  }
  const plain = Object.keys(args).length > 0 ? [{ label: 'Arguments', value: args }] : [];
  const given = kind === 'llm' ? wordsIn(args).words : plain;
  return (
    <>
      {!isAsking && given.map((words, at) => <Value key={at} {...words} scrolls />)}
      {isTurn ? <Reply run={run} turn={step} callLabel="Calls" /> : result}
    </>
  );
}
