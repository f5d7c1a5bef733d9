// Starts each side when it is first needed. A side has a function for each kind of work, which gives { ms, value }.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { limits } from '../../dist/limits.js';
import { findTemporal } from '../../dist/local/binary.js';
import { freePorts } from '../../dist/local/ports.js';
import { loopback } from '../../dist/local/settings.js';
import { connect } from '../bare/client.mjs';
import { importFrom, thisBuild } from '../builds.mjs';
import { sharedWorkspace } from '../orders/setting.mjs';
import { scratchProject } from '../project.mjs';
import { timed, timedWork } from '../timing.mjs';
import { chainPlan, graphPlan, ordersPlan, widePlan } from './plans.mjs';
import { startPostgres } from './postgres.mjs';
import { atEnd, lazy, runCommand, scratchFolder, startService } from './resources.mjs';

const inBench = (...parts) => path.join(import.meta.dirname, '..', ...parts);
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));
const node = async (args, cwd) => JSON.parse(await runCommand(process.execPath, args, { cwd }));

/** Of all that has been started so far. */
export const versions = { Node: process.versions.node };

function outputOf(report) {
  assert.equal(report.status, 'completed', `The run is ${report.status}: ${report.error?.message}`);
  return report.output;
}

async function newProject(build, settings) {
  const config = {
    workspace: sharedWorkspace(),
    http: { allow_hosts: [loopback] },
    policy: { concurrency: limits.callsInFlight, trust: ['filesystem.write_file'] },
    ...settings,
  };
  const { cwd, main, down, remove } = await scratchProject(config, build);
  atEnd(remove);
  fs.writeFileSync(path.join(cwd, 'one.json'), JSON.stringify(chainPlan({ steps: 1 })));
  const command = () => timed(async () => outputOf(await node([main, 'run', 'one.json', '--json'], cwd)));
  return { cwd, main, down, command };
}

const temporalCli = lazy(async () => {
  const cli = await findTemporal({ onProgress: console.error });
  versions['Temporal server'] = /Server (\S+?),/.exec(await runCommand(cli, ['--version']))?.[1];
  versions['Temporal SDK'] = readJson(inBench('../package.json')).dependencies['@temporalio/worker'];
  return cli;
});

async function newStack(build, settings) {
  await temporalCli();
  const project = await newProject(build, settings);
  const { address } = await node([project.main, 'up', '--json'], project.cwd);
  return { ...project, address };
}

const stack = lazy(() => newStack(thisBuild));

async function dplan(build, { cwd, command }) {
  const { PlanClient } = await importFrom(build, 'index.js');
  const client = await PlanClient.connect({ cwd });
  atEnd(() => client.close());
  // A project of its own, so that stopping it leaves the shared server up.
  const resting = await newProject(build);
  return {
    ...timedWork({
      chain: async (size) => outputOf(await client.execute(chainPlan(size))),
      wide: async (size) => outputOf(await client.execute(widePlan(size))),
      orders: async ({ inputs, lanes }) =>
        outputOf(await client.execute({ ...ordersPlan, concurrency: lanes }, { inputs })),
    }),
    async graph({ graph }) {
      const plan = graphPlan(graph);
      const { ms, value: report } = await timed(() => client.execute(plan));
      outputOf(report);
      return { ms, value: new Map(report.steps.map(({ id, output }) => [id, output])) };
    },
    command,
    cold: () => resting.command().finally(resting.down),
  };
}

async function temporalSide(address) {
  await startService(process.execPath, [inBench('bare/worker.mjs'), address], { ready: /worker is ready/ });
  const { execute, close } = await connect(address);
  atEnd(close);
  return {
    ...timedWork({
      chain: (size) => execute('chain', size),
      wide: (size) => execute('wide', size),
      orders: (size) => execute('orders', size),
    }),
    command: () => timed(() => node([inBench('bare/command.mjs'), address])),
  };
}

async function stock() {
  const { port, uiPort } = await freePorts();
  const args = [
    ...['server', 'start-dev', '--db-filename', 'temporal.db'],
    ...['--ip', loopback, '--port', String(port), '--ui-port', String(uiPort)],
    // The one setting that is changed: a benchmark has no reason to call out.
    ...['--dynamic-config-value', 'frontend.enableServerVersionCheck=false'],
  ];
  await startService(await temporalCli(), args, { cwd: scratchFolder(), ready: /UI: +http/ });
  return temporalSide(`${loopback}:${port}`);
}

const peerPackages = lazy(async () => {
  const { dependencies } = readJson(inBench('peers/package.json'));
  const isInstalled = ([name, version]) => {
    const manifest = inBench('peers/node_modules', name, 'package.json');
    return fs.existsSync(manifest) && readJson(manifest).version === version;
  };
  if (!Object.entries(dependencies).every(isInstalled)) {
    console.error('Installing the peers in bench/peers.');
    await runCommand('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: inBench('peers') });
  }
  return dependencies;
});

const postgres = lazy(startPostgres);

async function peer(file, library) {
  versions[library] = (await peerPackages())[library];
  const { url, version } = await postgres();
  versions.PostgreSQL = version;
  // Without the caller's variables, which could turn on tracing or name another database.
  const options = { env: { DATABASE_URL: url }, ipc: true, ready: /peer is ready/ };
  const child = await startService(process.execPath, [inBench('peers', file)], options);
  const ask = (work) => async (size) => {
    child.send({ work, size });
    return (await once(child, 'message'))[0];
  };
  return { chain: ask('chain'), wide: ask('wide'), orders: ask('orders'), plans: ask('plans') };
}

export const sidesWith = (otherBuild) => ({
  dplan: lazy(async () => dplan(thisBuild, await stack())),
  unshared: lazy(async () => dplan(thisBuild, await newStack(thisBuild, { temporal: { share_activities: false } }))),
  other: lazy(async () => dplan(otherBuild, await newStack(otherBuild))),
  bare: lazy(async () => temporalSide((await stack()).address)),
  stock: lazy(stock),
  langgraph: lazy(() => peer('langgraph.mjs', '@langchain/langgraph')),
  dbos: lazy(() => peer('dbos.mjs', '@dbos-inc/dbos-sdk')),
});
