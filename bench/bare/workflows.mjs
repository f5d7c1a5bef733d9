import { proxyActivities } from '@temporalio/workflow';
import { inOrders } from '../orders/workflow.mjs';
import { inChain, inLanes, range } from '../shapes.mjs';

const activities = proxyActivities({ startToCloseTimeout: '1m' });
const { echo } = activities;

export const chain = ({ steps }) => inChain(steps, echo);

export const wide = ({ steps, lanes }) => inLanes(range(steps), lanes, echo);

export const orders = (size) => inOrders(size, activities);
