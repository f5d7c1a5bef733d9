/** What a plan would change, and where it would stop to ask. */
import type { ReactNode } from 'react';
import type { Explanation } from '../../plan/explain/index.js';
import { count, dollars, duration } from '../../protocol/amounts.js';
import { describeQuorum } from '../../protocol.js';
import { bounds } from '../bounds.js';
import { Notice } from '../parts/notices.js';
import { Facts, Section } from '../parts/page.js';
import { Name, Text } from '../parts/text.js';

export const setters = {
  untrusted: 'the guard checks what a model aims',
  plan: 'the plan says so',
  policy: 'the policy says so',
  default: 'its tool asks by default',
};

function Lines({ lines, none }: { lines: ReactNode[]; none: string }): ReactNode {
  if (lines.length === 0) return <p className="quiet">{none}</p>;
  return (
    <ul className="sentences">
      {lines.slice(0, bounds.namesInList).map((line, at) => (
        <li key={at}>{line}</li>
      ))}
      {lines.length > bounds.namesInList && <li>And {count(lines.length - bounds.namesInList)} more.</li>}
    </ul>
  );
}

function Via({ step }: { step: string | undefined }): ReactNode {
  if (step === undefined) return null;
  return (
    <>
      {' '}
      in <Name>{step}</Name>
    </>
  );
}

export function Consequences({ explanation }: { explanation: Explanation }): ReactNode {
  const { writes, gates, estimate, open_ended, truncated, rollback } = explanation;
  const agents = new Set(explanation.steps.flatMap(({ id, kind }) => (kind === 'agent' ? id : [])));
  const changes = writes.map(({ step_id, via, tool, effect, undo }) => (
    <>
      <strong>
        <Text>{step_id}</Text>
      </strong>{' '}
      {agents.has(step_id) ? 'may call' : 'calls'} <Name>{tool}</Name>
      <Via step={via} />
      {effect === 'idempotent' && ', which is safe to repeat'}.
      {undo !== null && rollback && (
        <>
          {' '}
          A rollback undoes it with <Name>{undo}</Name>.
        </>
      )}
    </>
  ));
  const asks = gates.map(({ step_id, via, tool, source, when, undo, approvers, count }) => (
    <>
      {undo && 'The undo of '}
      <strong>
        <Text>{step_id}</Text>
      </strong>{' '}
      waits for <Text>{count === undefined ? 'an approval' : describeQuorum(approvers, count)}</Text>
      {agents.has(step_id) && tool !== null && tool !== 'llm' && (
        <>
          {' '}
          to call <Name>{tool}</Name>
        </>
      )}
      <Via step={via} />
      {when !== null && <> if {source === 'untrusted' ? <Text>{when}</Text> : <Name>{when}</Name>}</>}, since{' '}
      {setters[source]}.
    </>
  ));
  return (
    <>
      {open_ended && <Notice tone="warn">A planner will write more steps, which are not shown.</Notice>}
      {truncated && <Notice tone="warn">The plan is too large to follow in full, so these lists may lack some.</Notice>}
      <Section title="What it changes">
        <Lines lines={changes} none="Nothing. It only reads." />
      </Section>
      <Section title="Where it asks">
        <Lines lines={asks} none="It needs no approval." />
      </Section>
      <Facts
        facts={{
          'Estimated time':
            estimate.duration_ms > 0 &&
            `${estimate.steps_without_duration > 0 ? 'Over ' : ''}${duration(estimate.duration_ms)}`,
          'Estimated cost':
            estimate.cost_usd > 0 && `${estimate.steps_without_cost > 0 ? 'Over ' : ''}${dollars(estimate.cost_usd)}`,
        }}
      />
    </>
  );
}
