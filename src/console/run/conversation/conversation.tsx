/** An agent's turns and calls, a page at a time. Unless the URL names a place, that is the last. */
import type { ReactNode } from 'react';
import { count } from '../../../protocol/amounts.js';
import type { StepPage, StepRow, Summary } from '../../../protocol/overview.js';
import { describeSpending } from '../../../protocol/spending.js';
import { roleIn } from '../../../protocol/step-tree/agents.js';
import { areInstances } from '../../../protocol/step-tree/source.js';
import type { StepReport } from '../../../protocol.js';
import { countIn, here, useParameters } from '../../address.js';
import { type Pace, useRunReading } from '../../api/reading.js';
import { bounds } from '../../bounds.js';
import { Link } from '../../parts/link.js';
import { wordsIn } from '../../parts/model-words.js';
import { Loaded } from '../../parts/notices.js';
import { Section } from '../../parts/page.js';
import { Value } from '../../parts/value.js';
import { useDecisions } from './decisions.js';
import { Item } from './item.js';
import { type Chosen, saidIn } from './said.js';

interface Props {
  run: Summary;
  agent: StepReport;
}

const limit = bounds.stepsInConversation;

function Paging({ start, page: { steps, total, next_offset } }: { start: number; page: StepPage }): ReactNode {
  if (steps.length === total) return null;
  const to = (offset: number | null): string => here({ offset, at: null });
  return (
    <p className="row small">
      Steps {count(Math.min(start + 1, total))} to {count(Math.min(start + steps.length, total))} of {count(total)}
      {start > 0 && <Link to={to(0)}>First</Link>}
      {start > 0 && <Link to={to(Math.max(0, start - limit))}>Earlier</Link>}
      {next_offset !== null && <Link to={to(next_offset)}>Later</Link>}
      {next_offset !== null && <Link to={to(null)}>Latest</Link>}
    </p>
  );
}

/** The calls after a turn are that turn's, in order. */
function choicesFor(agent: StepReport, steps: StepRow[]): (undefined | (Chosen & { isWhole: boolean }))[] {
  let left: (Chosen & { isWhole: boolean })[] = [];
  return steps.map((step) => {
    if (roleIn(agent, step) === 'call') return left.shift();
    left = saidIn(step).calls.map((call) => ({ ...call, isWhole: !step.cut?.includes('output') }));
    return undefined;
  });
}

function Items({ run, agent, page, start }: Props & { page: StepPage; start: number }): ReactNode {
  const { steps, next_offset } = page;
  const sought = useParameters().get('at');
  const decisions = useDecisions(run, steps);
  const choices = choicesFor(agent, steps);
  const end = agent.finished_at !== null && next_offset === null ? steps.at(-1) : undefined;
  const spent = describeSpending(page.usage);
  return (
    <Section title="Conversation">
      {spent && <p className="quiet small">In all: {spent}</p>}
      {wordsIn(agent.args).words.map((words, at) => (
        <Value key={at} {...words} scrolls />
      ))}
      <Paging start={start} page={page} />
      <ol className="conversation">
        {steps.map((step, at) => (
          <Item
            key={step.id}
            {...{ run, step, decisions }}
            chosen={choices[at]}
            isEnd={step === end}
            isSought={step.id === sought}
          />
        ))}
      </ol>
      <Paging start={start} page={page} />
    </Section>
  );
}

export function Conversation({ run, agent, pace }: Props & { pace: Pace }): ReactNode {
  const parameters = useParameters();
  const offset = countIn(parameters, 'offset');
  const place = offset === undefined ? { around: parameters.get('at') ?? agent.id } : { offset };
  const query = { within: agent.id, limit, ...place };
  const reading = useRunReading<StepPage>(run.run_id, 'steps', { query, pace, keepsLast: true });
  return (
    <Loaded reading={reading}>
      {(page) =>
        // A loop of agents has no conversation of its own.
        page.usage && !areInstances(page.steps, agent) && <Items {...{ run, agent, page }} start={page.offset ?? 0} />
      }
    </Loaded>
  );
}
