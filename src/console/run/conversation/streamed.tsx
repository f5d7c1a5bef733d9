/** What only a turn's log has: the reply while it comes, and the reasoning. */
import { type ReactNode, useState } from 'react';
import { type LogLine, modelStreams } from '../../../protocol/logs.js';
import type { Summary } from '../../../protocol/overview.js';
import { runRoute, useRunReading } from '../../api/reading.js';
import { Loaded, Notice } from '../../parts/notices.js';
import { Text } from '../../parts/text.js';
import { useTail } from '../log-tail.js';
import { Speech } from './speech.js';

interface Props {
  run: Summary;
  turnId: string;
}

/** Of the last attempt. The judge logs inside the turn, under an id of its own. */
function linesOf(lines: LogLine[], turnId: string, stream: string): LogLine[] {
  const own = lines.filter(({ step_id }) => step_id === turnId);
  return own.filter((line) => line.stream === stream && line.attempt === own.at(-1)?.attempt);
}

export function LiveReply({ run, turnId }: Props): ReactNode {
  const { tail, failure } = useTail(runRoute(run.run_id, 'logs', { step_id: turnId }), run.finished_at !== null);
  const textOf = (stream: string): string =>
    linesOf(tail?.lines ?? [], turnId, stream)
      .map(({ text }) => text)
      .join('\n');
  const [reasoning, reply] = [textOf(modelStreams.reasoning), textOf(modelStreams.reply)];
  return (
    <>
      {reasoning && (
        <details className="reasoning">
          <summary>Reasoning</summary>
          <Speech text={reasoning} />
        </details>
      )}
      {reply ? <Speech text={reply} /> : <p className="quiet small">Waiting for the reply…</p>}
      {failure && (
        <Notice tone="warn">
          The reply cannot be read now. <Text>{failure.message}</Text>
        </Notice>
      )}
    </>
  );
}

function PastReasoning({ run, turnId }: Props): ReactNode {
  const log = useRunReading<LogLine[]>(run.run_id, 'logs', { query: { step_id: turnId }, pace: 'settled' });
  return (
    <Loaded reading={log}>
      {(lines) => {
        const text = linesOf(lines, turnId, modelStreams.reasoning)
          .map((line) => line.text + (line.partial ? '' : '\n'))
          .join('')
          .trim();
        return text ? <Speech text={text} /> : <p className="quiet small">The log has no reasoning for this turn.</p>;
      }}
    </Loaded>
  );
}

/** Read only when it is opened, since that is a request for each turn. */
export function Reasoning(props: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="reasoning" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>Reasoning</summary>
      {isOpen && <PastReasoning {...props} />}
    </details>
  );
}
