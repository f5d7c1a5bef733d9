// `npm test`: runs the suite. Arguments after `--` go to vitest, whose set-up finds or installs Temporal.
import { ownEnvironment, run } from './setup.mjs';

run(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)], { env: ownEnvironment });
