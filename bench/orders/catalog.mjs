// Serves the catalog's pages on loopback, and sends its URL to the parent process.
import { createServer } from 'node:http';
import { loopback } from '../../dist/local/settings.js';
import { productsOn } from './data.mjs';

const server = createServer((request, response) => {
  const page = Number(new URL(request.url, `http://${loopback}`).searchParams.get('page'));
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify({ page, products: productsOn(page) }));
});
// A connection that closes between a side's turns could fail its next request.
server.keepAliveTimeout = 0;
server.listen(0, loopback, () => {
  process.send(`http://${loopback}:${server.address().port}`);
  console.log('The catalog is ready.');
});
process.on('disconnect', () => process.exit());
