// Connects, runs a workflow of one step and prints its result. Usage: node command.mjs ADDRESS
import { connect } from './client.mjs';

const client = await connect(process.argv[2]);
console.log(JSON.stringify(await client.execute('chain', { steps: 1 })));
await client.close();
