// What the other sides call where plan.yaml has a built-in tool.
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';

export const listOrders = async (folder) => (await readdir(folder)).sort().map((name) => path.join(folder, name));

export const readOrder = async (file) => JSON.parse(await readFile(file, 'utf8'));

export async function fetchProducts(catalog, page) {
  const response = await fetch(`${catalog}/products?page=${page}`);
  if (!response.ok) throw new Error(`Page ${page} answered ${response.status}.`);
  return (await response.json()).products;
}

export async function saveReport(folder, report) {
  await mkdir(folder, { recursive: true });
  await writeFile(path.join(folder, `${report.region}.json`), JSON.stringify(report));
}
