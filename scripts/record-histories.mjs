// Records the runs of test/replay/scenarios.ts, with the current build, into test/replay/histories/NAME/.
// NAME is the argument, or else the package's version.
//
// The histories of a release are never replaced: they stand for the runs that users still have open. So this script
// only adds files that are missing. If a change makes one fail to replay, put the change behind a rule.
// Only the folder of a version that was never released may be deleted and recorded again.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createJiti } from 'jiti';

const root = path.join(import.meta.dirname, '..');
const jiti = createJiti(import.meta.url);
const { findTemporal } = await jiti.import('../src/local/binary.ts');
const { connectAs } = await jiti.import('../src/client.ts');
const { Deployment, startRenewingServer } = await jiti.import('../test/crashes/deployment.ts');
const { recordings, writeRecording } = await jiti.import('../test/replay/recording.ts');
const { config, scenarios } = await jiti.import('../test/replay/scenarios.ts');

const version = process.argv[2] ?? JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8')).version;
const eventsBeforeRenewal = 150;
let site;

/** Takes out what names this machine. Payloads must stay as they are, so one that names it is an error. */
function anonymise(value, key) {
  if (value instanceof Uint8Array) return checked(value);
  if (typeof value === 'string') {
    if (key === 'stackTrace') return '';
    return checked(value.replaceAll(`@${os.hostname()}`, '@host').replaceAll(site.dir, '/project'));
  }
  if (typeof value === 'object' && value !== null)
    for (const [name, entry] of Object.entries(value)) value[name] = anonymise(entry, name);
  return value;
}

function checked(data) {
  const text = Buffer.from(data).toString();
  const marks = [root, `${os.tmpdir()}/`, `${os.homedir()}/`, `@${os.hostname()}`, `:"${os.userInfo().username}"`];
  const mark = marks.find((each) => text.includes(each));
  if (mark) throw new Error(`A history would hold ${mark}. Change the scenario that gives: ${text.slice(0, 500)}`);
  return data;
}

/** The execution, its children, its locks, and the executions that it continued or resumed. */
async function executionsUpTo(temporal, workflowId, runId) {
  const history = await temporal.workflow.getHandle(workflowId, runId).fetchHistory();
  const started = history.events[0].workflowExecutionStartedEventAttributes;
  const earlier =
    started.continuedExecutionRunId || JSON.parse(Buffer.from(started.input.payloads[0].data)).resume?.execution;
  const executions = earlier ? await executionsUpTo(temporal, workflowId, earlier) : [];
  for (const event of history.events) {
    const child = event.childWorkflowExecutionStartedEventAttributes?.workflowExecution;
    if (child) executions.push(...(await executionsUpTo(temporal, child.workflowId, child.runId)));
  }
  const senders = history.events.map(
    (event) => event.workflowExecutionSignaledEventAttributes?.externalWorkflowExecution,
  );
  for (const [lockRunId, lockId] of new Map(senders.filter(Boolean).map((lock) => [lock.runId, lock.workflowId]))) {
    const lock = temporal.workflow.getHandle(lockId, lockRunId);
    await lock.result();
    executions.push({ workflowId: lockId, history: anonymise(await lock.fetchHistory()) });
  }
  return [...executions, { workflowId, history: anonymise(history) }];
}

function takeBlobs(store) {
  const folder = path.join(store, 'blobs');
  if (!fs.existsSync(folder)) return {};
  const files = fs
    .readdirSync(folder, { recursive: true })
    .filter((file) => fs.statSync(path.join(folder, file)).isFile());
  const blobs = files.map((file) => checked(fs.readFileSync(path.join(folder, file))).toString('base64'));
  fs.rmSync(folder, { recursive: true });
  return Object.fromEntries(files.map((file, at) => [file, blobs[at]]));
}

async function record(temporal) {
  let worker = await site.startWorker();
  async function killAndRestart(changes) {
    await worker.kill();
    worker = await site.startWorker(changes);
  }
  for (const [name, { ends, play }] of Object.entries(scenarios)) {
    const file = path.join(recordings, version, `${name}.json.gz`);
    if (fs.existsSync(file)) continue;
    const { status, error } = await play({ site, client: site.client, temporal, killAndRestart }, name);
    if (status !== ends) throw new Error(`${name} ended ${status}, not ${ends}. ${error?.message ?? ''}`);
    writeRecording(file, { executions: await executionsUpTo(temporal, name), blobs: takeBlobs(site.store) });
    console.log(path.relative(root, file));
  }
}

const server = await startRenewingServer(await findTemporal({ onProgress: console.error }), eventsBeforeRenewal);
try {
  site = await Deployment.open(server.address, config);
  // A run records who started it, and that must not be this machine's user.
  await site.client.close();
  site.client = await connectAs(
    { name: 'ops', role: 'operator', verified: false },
    { config: site.config, cwd: site.dir },
  );
  await record(server.client);
} finally {
  await site?.close();
  await server.teardown();
}
