/** The answers that a request takes from this person. */
import { lazy, type ReactNode, Suspense, useEffect } from 'react';
import { asksModel, isAboutTurn } from '../../protocol/model-words.js';
import { type Decision, type DecisionName, isInDoubt, objectionToSender, type RequestKind } from '../../protocol.js';
import { withQuery } from '../address.js';
import { useAction } from '../api/action.js';
import { post } from '../api/http.js';
import { runRoute } from '../api/reading.js';
import { forgetDrafts, useDraft } from '../draft.js';
import { Button } from '../parts/button.js';
import { Form } from '../parts/fields.js';
import { Link } from '../parts/link.js';
import { Loading, Notice, Refusal } from '../parts/notices.js';
import { useReason } from '../parts/reason.js';
import { Text } from '../parts/text.js';
import { useMay, useVisit } from '../visit.js';
import { hasCutValue } from './call.js';
import { type Entry, keyOf } from './entry.js';
import type { FormProps } from './form-props.js';

const EditForm = lazy(() => import('./edit-form.js'));
const ResultForm = lazy(() => import('./result-form.js'));

interface Choice {
  decision: DecisionName;
  label: string;
  /** The button of the form that it opens. Without it, one click answers. */
  confirms?: string;
  says?: string;
}

const abort: Choice = {
  decision: 'abort',
  label: 'Abort the run…',
  confirms: 'Abort the run',
  says: 'The whole run ends.',
};
const fail: Choice = { decision: 'fail', label: 'Fail the step…', confirms: 'Fail the step' };
const stop: Choice = { ...fail, says: 'The run stops.' };

const choicesByKind: Record<RequestKind, Choice[]> = {
  approval: [
    { decision: 'approve', label: 'Approve' },
    {
      decision: 'reject',
      label: 'Reject…',
      confirms: 'Reject',
      says: 'Nothing is called, and what needs this step is skipped.',
    },
    { decision: 'modify', label: 'Edit…', confirms: 'Approve with changes' },
  ],
  task: [{ decision: 'complete', label: 'Fill in…', confirms: 'Hand in' }, fail],
  event: [{ decision: 'complete', label: 'Give its data…', confirms: 'Hand in' }, fail],
  escalation: [
    { decision: 'retry', label: 'Retry' },
    { decision: 'complete', label: 'Complete by hand…', confirms: 'Complete the step' },
    { decision: 'replan', label: 'Replan…', confirms: 'Ask for a new plan' },
    stop,
    abort,
  ],
  replan: [abort],
};

const doubtChoices: Choice[] = [
  { decision: 'complete', label: 'It happened…', confirms: 'Complete the step' },
  {
    decision: 'retry',
    label: 'It did not happen…',
    confirms: 'Make the call again',
    says: 'Do this only if the change is not there.',
  },
  stop,
  abort,
];

const planChoices: Choice[] = [
  { decision: 'approve', label: 'Approve' },
  { decision: 'reject', label: 'Reject…', confirms: 'Reject', says: 'The new plan is not used, and the run stops.' },
];

function choicesFor(entry: Entry): Choice[] {
  if (entry.kind === 'approval' && entry.step_id === null) return planChoices;
  const choices = isInDoubt(entry) ? doubtChoices : choicesByKind[entry.kind];
  const isEditable = asksModel(entry)
    ? entry.action?.prompt !== undefined
    : entry.tool !== null || Object.keys(entry.args ?? {}).length > 0;
  return choices
    .filter(({ decision }) => decision !== 'modify' || isEditable)
    .filter(({ decision }) => decision !== 'complete' || !isAboutTurn(entry));
}

function ReasonForm({ says, draftKey, onSend, buttons }: FormProps & { says?: string }): ReactNode {
  const reason = useReason(`${draftKey} reason`, { hint: says, autoFocus: true });
  return (
    <Form onSubmit={() => onSend({ reason: reason.value })}>
      {reason.field}
      {buttons}
    </Form>
  );
}

interface Props {
  entry: Entry;
  onSent: () => void;
  onForm: (isOpen: boolean) => void;
}

export function Answers({ entry, onSent, onForm }: Props): ReactNode {
  const { me } = useVisit();
  const may = useMay(entry.started_by ?? null);
  const draftKey = keyOf(entry);
  const [opened, setOpened] = useDraft<DecisionName>(`${draftKey} form`);
  const answer = useAction(
    (decision: Decision, token) =>
      post(runRoute(entry.run_id, 'decisions'), { ...decision, request_id: entry.id, token }),
    () => {
      forgetDrafts(draftKey);
      onSent();
    },
  );

  const mayAnswer = may('decide') && (me.role !== 'agent' || entry.kind === 'task');
  const offered = mayAnswer ? choicesFor(entry) : [];
  const objections = offered.map(({ decision }) => objectionToSender(entry, decision, me));
  const choices = offered.filter((_, at) => objections[at] === null);
  const whyNot = mayAnswer ? objections[0] : `Your role, ${me.role}, cannot answer this request.`;
  const choice = choices.find(({ decision }) => decision === opened);
  const hasForm = choice !== undefined;
  useEffect(() => onForm(hasForm), [hasForm, onForm]);
  const isEscalation = entry.kind === 'escalation';

  function formOf({ decision, confirms, says }: Choice): ReactNode {
    const isNo = ['reject', 'fail', 'abort'].includes(decision);
    const buttons = (
      <div className="row">
        <Button type="submit" tone={isNo ? 'danger' : 'main'} busy={answer.isPending}>
          {confirms}
        </Button>
        <Button onClick={() => setOpened(null)}>Cancel</Button>
      </div>
    );
    const props: FormProps = { entry, draftKey, buttons, onSend: (rest) => answer.send({ ...rest, decision }) };
    if (decision === 'modify') return <EditForm {...props} />;
    return decision === 'complete' ? <ResultForm {...props} /> : <ReasonForm {...props} says={says} />;
  }

  return (
    <>
      {entry.kind === 'approval' && hasCutValue(entry) && (
        <Notice tone="warn">A value above is cut. An approval is for all of it.</Notice>
      )}
      {whyNot && (
        <p className="quiet">
          <Text>{whyNot}</Text>
        </p>
      )}
      {choice ? (
        <Suspense fallback={<Loading />}>{formOf(choice)}</Suspense>
      ) : (
        <div className="row answers">
          {entry.kind === 'replan' && may('revise') && (
            <Link className="button main" to={withQuery('/draft', { run: entry.run_id })}>
              Revise the plan
            </Link>
          )}
          {choices.map(({ decision, label, confirms }) => (
            <Button
              key={decision}
              tone={decision === 'approve' || (decision === 'complete' && !isEscalation) ? 'main' : undefined}
              busy={answer.isPending}
              onClick={() => (confirms ? setOpened(decision) : answer.send({ decision }))}
            >
              {label}
            </Button>
          ))}
        </div>
      )}
      <Refusal error={answer.error} />
    </>
  );
}
