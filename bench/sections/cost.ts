import type { Usage } from '../measurements/usage';
import { formatNumber, formatTable, Section, STANDARD_ACCOUNT_COUNT } from '../report';
import { computeSum } from '../statistics';
import { MEMORY_MB } from './lambda';

const HOURS_PER_MONTH = 730;

/** List prices in us-east-1. docs/performance.md names their sources. */
const PRICES: { key: keyof Usage; title: string; label: string; dollarsPerUnit: number }[] = [
  { key: 'lambdaSeconds', title: `Lambda seconds at ${MEMORY_MB} MB`, label: '$0.0000166667 per GB-second', dollarsPerUnit: 0.0000166667 * MEMORY_MB / 1024 },
  { key: 'invocations', title: 'Lambda invocations', label: '$0.20 per million', dollarsPerUnit: 0.2 / 1e6 },
  { key: 'transitions', title: 'Step Functions transitions', label: '$25 per million', dollarsPerUnit: 25 / 1e6 },
  { key: 'writeUnits', title: 'DynamoDB write units', label: '$0.625 per million', dollarsPerUnit: 0.625 / 1e6 },
  { key: 'readUnits', title: 'DynamoDB read units', label: '$0.125 per million', dollarsPerUnit: 0.125 / 1e6 },
  { key: 'logBytes', title: 'Log bytes', label: '$0.50 per GB', dollarsPerUnit: 0.5 / 2 ** 30 },
];

/** Estimates the cost of the provider from its usage in the simulator. */
export const estimateCost: Section = async (runner, { seeds: [seed] }) => {
  const input = { accountCount: STANDARD_ACCOUNT_COUNT, regionCount: 4, waveSizes: [3, 3, 3], seed };
  const { rollout, idleHour } = await runner.runMeasurement('usage', input);
  const formatCost = (usage: Usage, multiplier: number): string =>
    `**$${formatNumber(multiplier * computeSum(PRICES.map(({ key, dollarsPerUnit }) => usage[key] * dollarsPerUnit)), 3)}**`;
  return {
    markdown: formatTable(['Item', 'List price', 'First deployment', 'Idle month'], [
      ...PRICES.map(({ key, title, label }) => [title, label, formatNumber(rollout[key]), formatNumber(idleHour[key] * HOURS_PER_MONTH)]),
      ['**Estimated cost**', '', formatCost(rollout, 1), formatCost(idleHour, HOURS_PER_MONTH)],
    ]),
  };
};
