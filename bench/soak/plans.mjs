// One plan for each kind of work. Each makes two writes, `first` and `second`.

/** A kill costs an attempt, and no run is to fail for bad luck. */
const retry = { attempts: 20, backoff: 1 };

export const approvers = ['controller', 'treasurer'];

function write(kind, tool, name, more) {
  return { id: name, tool, args: { run: '${{ run.id }}', kind, name }, retry, ...more };
}

const first = (kind) => write(kind, 'soak.reconciled', 'first');
const second = (kind, more) => write(kind, 'soak.blind', 'second', more);

export const plans = {
  schedule: { steps: [first('schedule'), second('schedule')] },
  webhook: {
    inputs: [{ name: 'number', type: 'integer' }],
    steps: [first('webhook'), second('webhook')],
    output: '${{ inputs.number }}',
  },
  event: {
    steps: [first('event'), { id: 'hear', receive: 'go' }, second('event')],
    output: '${{ steps.hear.output }}',
  },
  lock: { lock: 'soak', steps: [first('lock'), second('lock')] },
  agent: { steps: [{ id: 'act', agent: { prompt: 'Write for <${{ run.id }}>.', tools: ['soak.*'] }, retry }] },
  approval: { steps: [first('approval'), second('approval', { approval: { message: 'Write?' } })] },
  quorum: { steps: [first('quorum'), second('quorum', { approval: { approvers, count: 2 } })] },
};

export const kinds = Object.keys(plans);

export const isLastWrite = ({ what, name }) => what === 'effect' && name === 'second';

export const isToBeRejected = (kind, number) => kind === 'approval' && number % 3 === 2;

/** How many people must approve a write. */
export function approvalsFor({ kind, name }) {
  const gate = plans[kind].steps.find(({ id }) => id === name)?.approval;
  return gate ? (gate.count ?? 1) : 0;
}
