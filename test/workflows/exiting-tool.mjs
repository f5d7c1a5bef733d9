// A tool for the tools' own process, which it ends on cue.
const run = ({ exit, value }) => (exit ? process.exit(3) : value);

export default [{ name: 'apart.read', effect: 'read', input: { type: 'object' }, run }];
