// A workflow that passes one value through every place where Temporal carries a payload.
import * as workflow from '@temporalio/workflow';

const remote = workflow.proxyActivities({ startToCloseTimeout: '1m' });
const local = workflow.proxyLocalActivities({ startToCloseTimeout: '1m' });

export async function relay(value: string, continued = false) {
  if (continued) return value;
  let signalled;
  workflow.setHandler(workflow.defineQuery('value'), () => value);
  workflow.setHandler(workflow.defineSignal('value'), (sent) => void (signalled = sent));
  await workflow.condition(() => signalled !== undefined);
  const queried = await remote.query(workflow.workflowInfo().workflowId);
  const failed = await remote.fail(await local.echo(await remote.echo(signalled))).catch((error) => error.cause);
  return workflow.continueAsNew(queried + failed.details[0], true);
}
