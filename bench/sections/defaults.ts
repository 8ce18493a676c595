import { formatNumber, formatRatio, formatTargetsTable, Section, STANDARD_ACCOUNT_COUNT } from '../report';
import { measureMeanRollout } from './mean-rollout';

/** Compares a first deployment at the construct's defaults with one at the defaults of `CfnStackSet`. */
export const measureDefaults: Section = async (runner, { seeds, permissionModel }) => {
  const { seconds: [nativeSeconds, orderedSeconds] } = await measureMeanRollout(runner, {
    workload: 'first', implementations: ['native-defaults', 'ordered-defaults'], accountCount: STANDARD_ACCOUNT_COUNT, permissionModel,
  }, seeds);
  const speedup = nativeSeconds / orderedSeconds;
  return {
    markdown: formatTargetsTable([{
      metric: `Speedup of a first deployment, ${STANDARD_ACCOUNT_COUNT} accounts (simulated)`,
      target: '100x or more',
      measured: `${formatRatio(speedup)}: ${formatNumber(orderedSeconds)} s against ${formatNumber(nativeSeconds)} s`,
      isMet: speedup >= 100,
    }]),
  };
};
