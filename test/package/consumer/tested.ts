// Tests a plan with no server. scripts/check-package.mjs compiles and runs this against the installed tarball.
import { testPlan } from 'durable-plan/testing';

const { report } = await testPlan('own.yaml', { mocks: { doubled: ({ n }) => 2 * Number(n) }, faults: true });

// @ts-expect-error A status is text. This would compile if the package's types were lost.
report.status satisfies number;
console.log(JSON.stringify(report.output));
