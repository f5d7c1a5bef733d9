// `npm start`: runs the example plan on this checkout. `dplan` finds or installs Temporal by itself.
import path from 'node:path';
import { ownEnvironment, run } from './setup.mjs';

const example = 'examples/checkout';
const args = ['run', 'plan.yaml', '--yes', ...process.argv.slice(2)];
run(process.execPath, [path.resolve('dist/cli/main.js'), ...args], { cwd: example, env: ownEnvironment });

console.log(`
Try next:
  cd ${example}
  npx dplan run plan.yaml   # the same plan, and you answer the approval
  npx dplan list            # the runs so far
  npx dplan down            # stop the background server and worker`);
