// Short ways to write the plans of tests.
const probeStep =
  (tool) =>
  (id, args = {}, fields = {}) => ({ id, tool, args: { name: id, ...args }, ...fields });

export const read = probeStep('t.read');
export const write = probeStep('t.write');
export const expr = (source) => `\${{ ${source} }}`;
export const statusesOf = (report) => Object.fromEntries(report.steps.map((step) => [step.id, step.status]));
export const stepOf = (report, id) => report.steps.find((step) => step.id === id);
